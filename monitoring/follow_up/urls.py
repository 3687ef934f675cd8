from django.urls import path

from monitoring.follow_up.views import alerts, appeals, plans, replies

urlpatterns = [
    path("alerts/", alerts.list_alerts, name="alerts"),
    path("alerts/thresholds/", alerts.edit_policy, name="thresholds"),
    path("alerts/<int:alert_id>/", alerts.show_alert, name="alert"),
    path("plans/", plans.list_plans, name="plans"),
    path("plans/new/<int:teacher_id>/", plans.new_plan, name="new-plan"),
    path("plans/<int:plan_id>/", plans.show_plan, name="plan"),
    path("appeals/", appeals.list_appeals, name="appeals"),
    path("appeals/new/", appeals.new_appeal, name="new-appeal"),
    path("appeals/<int:appeal_id>/", appeals.show_appeal, name="appeal"),
    path("replies/", replies.list_replies, name="replies"),
    path("class-replies/", replies.list_class_replies, name="class-replies"),
    path("class-replies/<int:reply_id>/", replies.show_reply, name="reply"),
    path("my/replies/", replies.my_replies, name="my-replies"),
    path("my/replies/<int:subject_id>/", replies.write_reply, name="write-reply"),
]
