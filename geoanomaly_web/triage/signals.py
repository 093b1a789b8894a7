from django.dispatch import Signal

# source, cases. Sent once for each case that passes the threshold, inside the transaction that notes it.
cases_opened = Signal()
