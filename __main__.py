"""`python -m footfall` is the `footfall` command."""

from .cli import run

if __name__ == "__main__":
    run()
