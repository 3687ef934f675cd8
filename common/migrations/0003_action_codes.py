from django.db import migrations

CODES = {
    "Became the first administrator": "admin.first",
    "Added a person": "person.add",
    "Changed a person": "person.change",
    "Gave a role": "role.give",
    "Took a role away": "role.take",
    "Issued activation codes": "codes.issue",
    "Revoked an API token": "token.revoke",
    "Edited the timetable": "timetable.edit",
    "Deleted from the timetable": "timetable.delete",
    "Added a teacher": "teacher.add",
    "Ended a teaching assignment": "teaching.end",
    "Enrolled students": "students.enrol",
    "Excused students from rating": "students.excuse",
    "Ended enrolments": "enrolments.end",
    "Restored enrolments": "enrolments.restore",
    "Added club members": "members.add",
    "Removed club members": "members.remove",
    "Entered marks": "marks.enter",
    "Locked marks": "marks.lock",
    "Unlocked marks": "marks.unlock",
    "Declared that sections take no marks": "marks.waive",
    "Imported a file": "file.import",
    "Exported": "data.export",
    "Saved a questionnaire": "questionnaire.save",
    "Deleted a questionnaire": "questionnaire.delete",
    "Set up a round": "round.set_up",
    "Opened a round": "round.open",
    "Called off a scheduled round": "round.unschedule",
    "Closed a round": "round.close",
    "Deleted a round": "round.delete",
    "Moved a round's deadline": "deadline.move",
    "Extended a class's deadline": "deadline.extend",
    "Sent reminders": "reminders.send",
    "Set a class to paper": "class.paper",
    "Set a class to online": "class.online",
    "Issued survey links": "links.issue",
    "Withdrew survey links": "links.withdraw",
    "Hid comments": "comments.hide",
    "Restored comments": "comments.restore",
    "Released a round's comments": "comments.release",
    "Assigned an observer": "observer.assign",
    "Assigned peers in bulk": "peers.assign",
    "Called off a visit": "visit.cancel",
    "Set visit quotas": "quotas.set",
    "Approved an application": "application.approve",
    "Returned an application": "application.return",
    "Typed in an observer's form": "form.type_in",
    "Disputed a typed-in form": "form.dispute",
    "Dismissed a disputed form": "form.dismiss",
    "Changed the scoring rules": "rules.change",
    "Previewed a change to the rules": "rules.preview",
    "Pinned a term to its rules": "rules.pin",
    "Recorded a decision": "decision.record",
    "Withdrew a decision": "decision.withdraw",
    "Computed draft results": "draft.compute",
    "Published results": "results.publish",
    "Set the alerts' thresholds": "thresholds.set",
    "Acted on an alert": "alert.act_on",
    "Acted on an improvement plan": "plan.act_on",
    "Acted on an appeal": "appeal.act_on",
    "Acted on a reply to a class": "reply.act_on",
    "Trained a model": "model.train",
    "Cancelled a training": "training.cancel",
    "Put a model in use": "model.promote",
    "Declined a model": "model.decline",
    "Rolled back a model": "model.roll_back",
    "Made a backup": "backup.make",
    "Restored a backup": "backup.restore",
    "Emptied the open boxes": "boxes.empty",
    "Built the demo college": "demo.build",
}


def store_codes(apps, schema_editor):
    _replace(apps, CODES)


def store_sentences(apps, schema_editor):
    _replace(apps, {code: sentence for sentence, code in CODES.items()})


def _replace(apps, new_by_old):
    log = apps.get_model("common", "AuditEntry").objects
    for old in new_by_old.keys() & set(log.values_list("action", flat=True).distinct()):
        log.filter(action=old).update(action=new_by_old[old])


class Migration(migrations.Migration):
    dependencies = [("common", "0002_submission")]

    operations = [migrations.RunPython(store_codes, store_sentences)]
