FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/pingjiao UV_PYTHON_DOWNLOADS=never
RUN uv sync --frozen --no-dev --no-editable --compile-bytecode

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 pingjiao && install -d -o pingjiao -m 700 /backups
COPY --from=build /opt/pingjiao /opt/pingjiao
ENV PATH=/opt/pingjiao/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/pingjiao
EXPOSE 8000
CMD ["pingjiao", "serve", "--host", "0.0.0.0"]
