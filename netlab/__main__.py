"""`python -m netlab` is the `netlab` command."""

from netlab.course.cli import main

if __name__ == "__main__":
    main()
