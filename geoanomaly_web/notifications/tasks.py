from geoanomaly_web.celery import app, every
from geoanomaly_web.notifications import news, outbox

deliver = app.task(name="deliver")(outbox.deliver)
send_due = every(30, "send due notifications")(outbox.send_due)
send_digests = every(600, "send digests")(news.send_digests)
