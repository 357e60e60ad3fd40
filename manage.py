#!/usr/bin/env python
"""`python manage.py X` in a checkout is the same as the installed `seeklab X`."""

from studyproject.cli import main

if __name__ == "__main__":
    main()
