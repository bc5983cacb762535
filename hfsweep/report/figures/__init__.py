"""Charts, as SVG. Each kind takes labels and numbers, and knows nothing of runs."""
