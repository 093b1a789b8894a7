import sys

from django.core.wsgi import get_wsgi_application

# A verdict gives up the interpreter at each query while it holds the write lock. By default it would then wait 5 ms
# behind every page that is being drawn.
sys.setswitchinterval(0.0002)

application = get_wsgi_application()
