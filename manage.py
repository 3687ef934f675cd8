#!/usr/bin/env python
from pingjiao.cli import main

if __name__ == "__main__":
    main()
