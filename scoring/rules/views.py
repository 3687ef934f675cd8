"""The rules editor, its versions, and TOML in and out."""

from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow, allow_post
from common import audit
from common.forms import posted, refusals_on
from scoring.formulas.rules import DEFAULTS, Rules, Target
from scoring.models import RuleSet
from scoring.rules import parameters, preview, preview_panel, rule_files, rule_sets
from scoring.rules.forms import ParametersForm, RulesFileForm, RulesForm

VERSIONS_PER_PAGE = 20


@allow(Can.EDIT_RULES)
def edit_rules(request: SignedInRequest) -> HttpResponse:
    saved = rule_sets.current()
    target = _target(request, saved)
    if "preview" in request.POST or "page" in request.POST or "export" in request.POST:
        return _preview(request, saved, target)
    form = RulesForm(posted(request), _starting_point(request, saved.rules), target)
    form.initial["based_on"] = saved.version
    if form.is_valid():
        with refusals_on(form):
            data, rules = form.cleaned_data, form.applied_to(saved.rules)
            stored = rule_sets.save(rules, request.user, data["reason"], based_on=data["based_on"])
            _say_saved(request, *stored)
            return redirect(_url(target))
    return _editor(request, form, saved, target, {})


@allow_post(Can.EDIT_RULES)
def preview_rules(request: SignedInRequest) -> HttpResponse:
    """The part of the editor that follows each keystroke."""
    saved = rule_sets.current()
    target = _target(request, saved)
    form = ParametersForm(request.POST, saved.rules, target)
    context = preview_panel.context(request, form, saved.rules, target)
    return render(request, "scoring/rules/preview_update.html", context)


@allow(Can.EDIT_RULES)
def list_versions(request: SignedInRequest) -> HttpResponse:
    form = RulesFileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data["file"].read(rule_files.MAX_BYTES + 1)
            stored = rule_sets.import_toml(data, request.user, reason=form.cleaned_data["reason"])
            _say_saved(request, *stored)
            return redirect("rule-versions")
    rule_sets.current()
    versions = RuleSet.objects.select_related("author").prefetch_related("pins__term").order_by("-version")
    page = Paginator(versions, VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
    shown = list(page)
    previous = versions.filter(version=shown[-1].version - 1)
    rules = [*(version.rules for version in [*shown, *previous]), DEFAULTS]
    differences = [list(parameters.differences(old, new)) for new, old in pairwise(rules)]
    context = {"form": form, "page": page, "versions": zip(shown, differences, strict=False)}
    return render(request, "scoring/rules/rule_versions.html", context)


@allow(Can.EDIT_RULES)
def download_rules(request: SignedInRequest, version: int) -> HttpResponse:
    rules = get_object_or_404(RuleSet, version=version).rules
    audit.record(request.user, audit.Action.EXPORT, f"rules v{version}")
    return rule_files.download(rules, f"rules-v{version}")


def _preview(request: SignedInRequest, saved: RuleSet, target: Target | None) -> HttpResponse:
    """The whole page again, for a browser without scripts, or the list of moves as a workbook."""
    form = RulesForm(request.POST, saved.rules, target)
    form.fields["reason"].required = False
    context = preview_panel.context(request, form, saved.rules, target)
    if "export" in request.POST and "moves" in context:
        return preview_panel.download_moves(request, context)
    return _editor(request, form, saved, target, context)


def _editor(
    request: SignedInRequest, form: RulesForm, saved: RuleSet, target: Target | None, panel: dict[str, Any]
) -> HttpResponse:
    overrides, unmatched = saved.rules.overrides, rule_sets.unmatched(saved.rules)
    own_groups = overrides.get(target, ()) if target else ()
    start = None if form.is_bound else _starting_point(request, saved.rules)
    context = {
        "form": form,
        "saved": saved,
        "target": target,
        "target_key": _key(target),
        "target_label": parameters.target_label(target),
        "own_groups": [parameters.GROUP_LABELS[group] for group in own_groups],
        "tabs": [(_url(one), parameters.target_label(one), one == target) for one in (None, *overrides)],
        "others": [
            (_url(one), parameters.target_label(one)) for one in rule_sets.targets() if one not in overrides
        ],
        "unmatched": [parameters.target_label(one) for one in unmatched],
        "terms": preview.terms(),
        "words": preview_panel.in_words(start.under(target)) if start else {},
        "labels": parameters.GROUP_LABELS,
        **panel,
    }
    return render(request, "scoring/rules/rules.html", context)


def _starting_point(request: SignedInRequest, rules: Rules) -> Rules:
    """`?from=college` starts from the college's values, which ends an override, and `?from=3` from version 3."""
    start = request.GET.get("from", "")
    if start.isdecimal() and len(start) < 10:
        rules = get_object_or_404(RuleSet, version=int(start)).rules
    return rules.under(None) if start == "college" else rules


def _target(request: SignedInRequest, saved: RuleSet) -> Target | None:
    """The override that the address names, or None for the college's rules."""
    if not (key := request.GET.get("for")):
        return None
    for target in (*saved.rules.overrides, *rule_sets.targets()):
        if _key(target) == key:
            return target
    raise Http404


def _key(target: Target | None) -> str:
    return ":".join(target or ())


def _url(target: Target | None) -> str:
    return reverse("rules", query={"for": _key(target)} if target else None)


def _say_saved(request: SignedInRequest, rule_set: RuleSet, changed: bool) -> None:
    if changed:
        text = _("Saved as version %(version)d. It applies the next time that an unpublished term is scored.")
        messages.success(request, text % {"version": rule_set.version})
    else:
        messages.info(request, _("Nothing was changed."))
