"""What sways a span's scores after the network has given them."""

from collections.abc import Callable

from spanlore.methods.span.rescorers.known_labels import known_labels
from spanlore.methods.span.rescorers.prompted import prompted
from spanlore.methods.span.rescorers.protocol import Context, Rescorer
from spanlore.methods.span.rescorers.repeated_names import repeated_names
from spanlore.methods.span.rescorers.terms import terms

# A builder runs anew when the knowledge base changes, and gives `None` to stay out.
Builder = Callable[[Context], Rescorer | None]

# In the order in which they run. The first get a few windows at a time, while their readings are at hand.
WINDOW_RESCORERS: tuple[Builder, ...] = (terms, prompted, known_labels)
DOCUMENT_RESCORERS: tuple[Builder, ...] = (repeated_names,)
