"""One place for the notices from every part of the product."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow, allow_post
from common.web.tables import ROWS_PER_PAGE


@allow(Can.SIGN_IN)
def inbox(request: SignedInRequest) -> HttpResponse:
    listed = request.user.notices.order_by("is_read", "-pk")
    page = Paginator(listed, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "portal/inbox.html", {"page": page, "newest": listed.filter(is_read=False).first()}
    )


@allow(Can.SIGN_IN)
def open_notice(request: SignedInRequest, notice_id: int) -> HttpResponse:
    notice = get_object_or_404(request.user.notices, pk=notice_id)
    request.user.notices.filter(pk=notice_id).update(is_read=True)
    return redirect(notice.url or "home")


@allow_post(Can.SIGN_IN)
def dismiss_notices(request: SignedInRequest, newest_id: int) -> HttpResponse:
    """Mark notices as read, except those that came after the page was drawn."""
    request.user.notices.filter(pk__lte=newest_id).update(is_read=True)
    return redirect("inbox" if "inbox" in request.POST else "home")
