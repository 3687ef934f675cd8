from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.forms import form_page, posted, refusals_on
from monitoring.follow_up import forms, replies


@allow(Can.STUDY)
def list_replies(request: SignedInRequest) -> HttpResponse:
    return render(
        request, "monitoring/follow_up/replies.html", {"replies": replies.for_student(request.user)}
    )


@allow(Can.TEACH)
def my_replies(request: SignedInRequest) -> HttpResponse:
    return render(
        request, "monitoring/follow_up/my_replies.html", {"subjects": replies.answerable(request.user)}
    )


@allow(Can.TEACH)
def write_reply(request: SignedInRequest, subject_id: int) -> HttpResponse:
    subject = get_object_or_404(replies.answerable(request.user), pk=subject_id)
    written = subject.reply.text if hasattr(subject, "reply") else ""
    form = forms.ReplyForm(posted(request), initial={"text": written})
    if form.is_valid():
        with refusals_on(form):
            replies.post(subject, request.user, "" if "delete" in request.POST else form.cleaned_data["text"])
            messages.success(request, _("Saved."))
            return redirect("my-replies")
    lead = _("Everyone in %(section)s can read it under your name.") % {
        "section": f"{subject.section.course} · {subject.section}"
    }
    title, back = _("Reply to the class"), reverse("my-replies")
    return form_page(
        request, form, title, back, lead=lead, submit=_("Post the reply"), may_delete=bool(written)
    )
