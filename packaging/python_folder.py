"""python_folder.py PREFIX: the folder, relative to PREFIX, in which this Python finds packages."""

import os
import site
import sys

lib = os.path.join(os.path.normpath(sys.argv[1]), "lib", "")
searched = [folder for folder in site.getsitepackages() if folder.startswith(lib)]
usual = lib + "python{}.{}/site-packages".format(*sys.version_info)
print(os.path.relpath([*searched, usual][0], sys.argv[1]))
