"""Short, stable names for settings and content."""

import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    """Sixteen hex digits that depend on the parts, and not on the order of a mapping's keys."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
