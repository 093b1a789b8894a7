from django.dispatch import Signal

source_alert = Signal()  # source, title, text: a refused candidate, a silent feed, rejects that jump
