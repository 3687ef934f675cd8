from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.forms import posted, refusals_on
from scoring import rule_sets
from scoring.forms import RulesForm
from scoring.models import RuleSet


@allow(Can.EDIT_RULES)
def edit_rules(request: SignedInRequest) -> HttpResponse:
    form = RulesForm(posted(request), rule_sets.current().rules)
    if form.is_valid():
        with refusals_on(form):
            rule_set, changed = rule_sets.save(form.rules(), request.user, form.cleaned_data["reason"])
            if changed:
                text = _(
                    "Saved as version %(version)d. It applies the next time that an unpublished term is scored."
                )
                messages.success(request, text % {"version": rule_set.version})
            else:
                messages.info(request, _("Nothing was changed."))
            return redirect("rules")
    versions = RuleSet.objects.select_related("author").order_by("-version")
    return render(request, "scoring/rules.html", {"form": form, "versions": versions})


@allow(Can.EDIT_RULES)
def download_rules(request: SignedInRequest, version: int) -> HttpResponse:
    rules = get_object_or_404(RuleSet, version=version).rules
    disposition = content_disposition_header(as_attachment=True, filename=f"rules-v{version}.toml")
    return HttpResponse(
        rule_sets.to_toml(rules),
        content_type="application/toml",
        headers={"Content-Disposition": disposition},
    )
