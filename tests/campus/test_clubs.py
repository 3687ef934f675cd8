from campus.clubs import membership
from campus.models import Club
from tests.factories import StudentFactory, staff


def test_the_office_keeps_a_club_and_its_members_by_hand(client_of):
    clerk, (first, second) = staff("office"), StudentFactory.create_batch(2)
    office = client_of(clerk)
    page = office.post("/clubs/new/", {"name": "Chess", "is_active": "on"}).url
    assert (
        "is not a student" in office.post(f"{page}members/", {"students": f"{first.code} {clerk.code}"}).text
    )
    assert not membership.members().exists()
    office.post(f"{page}members/", {"students": f"{first.code} {second.code}"})
    office.post(page, {"member": first.memberships.get().pk})
    assert [one.student for one in membership.members()] == [second]
    office.post(f"{page}members/", {"students": first.code})
    assert first.code in office.get(page).text
    assert "cannot be deleted" in office.post(f"{page}edit/", {"delete": ""}, follow=True).text
    assert Club.objects.get().memberships.count() == 2
