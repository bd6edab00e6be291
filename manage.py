#!/usr/bin/env python
"""`python manage.py COMMAND` is the same as `samr COMMAND`."""

from samr_platform.cli import main

if __name__ == "__main__":
    main()
