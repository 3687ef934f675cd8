from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow


@allow(Can.SIGN_IN)
def home(request: SignedInRequest) -> HttpResponse:
    return render(request, "base.html")
