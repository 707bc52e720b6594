"""Prints the folder under the prefix in which this Python looks for packages, or else would."""

import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1])
searched = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
usual = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(prefix)}))
print(next((path for path in searched if path.parents[2] == prefix), usual).relative_to(prefix))
