"""Keep the memory of freed arrays for the next ones.

glibc gives freed memory back to the system once it is twice the largest block that was ever freed, up to 32 MB (see
M_MMAP_THRESHOLD in mallopt(3)). Each stage of a bake would then pay for fresh pages. Other allocators are not affected.
"""

import numpy as np

_LARGEST_BLOCK = 30 * 2**20  # bytes; just under the most that glibc heeds


def keep_freed_memory() -> None:
    """Free one large block. Its pages are never touched, so this takes no time and no memory."""
    np.empty(_LARGEST_BLOCK, np.uint8)
