from django.urls import path

from evaluation.views import chasing, observing, rating, rounds

urlpatterns = [
    path("rate/<int:box_id>/", rating.rate, name="rate"),
    path("observe/", observing.list_classes, name="classes"),
    path("observe/<int:subject_id>/", observing.observe, name="observe"),
    path("chase/", chasing.chase, name="chase"),
    path("rounds/", rounds.list_rounds, name="rounds"),
    path("rounds/new/", rounds.new_round, name="new-round"),
    path("rounds/<int:round_id>/", rounds.show_round, name="round"),
    path("rounds/<int:round_id>/edit/", rounds.edit_round, name="edit-round"),
    path("rounds/<int:round_id>/open/", rounds.open_round, name="open-round"),
    path("rounds/<int:round_id>/delete/", rounds.delete_round, name="delete-round"),
    path("rounds/<int:round_id>/deadline/", rounds.move_deadline, name="round-deadline"),
    path("rounds/<int:round_id>/close/", rounds.close_round, name="close-round"),
]
