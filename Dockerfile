FROM python:3.12-slim AS build
# A package mirror, if there is one. pip and scripts/install both read it.
ARG PIP_INDEX_URL
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /opt/pingjiao
COPY . .
RUN scripts/install --no-dev --no-editable

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 pingjiao && install -d -o pingjiao -m 700 /backups
COPY --from=build /opt/pingjiao/.venv /opt/pingjiao/.venv
ENV PATH=/opt/pingjiao/.venv/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/pingjiao
EXPOSE 8000
CMD ["pingjiao", "serve", "--host", "0.0.0.0"]
