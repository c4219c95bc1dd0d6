"""lit's configuration. `cargo test --test lit` runs it, with the paths below as parameters."""
# ruff: noqa: F821 - lit defines `config` and `lit_config`.

import os
import shlex

import lit.formats

here = os.path.dirname(__file__)
config.name = "xelower"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".ll", ".cl"]
config.test_source_root = here
config.test_exec_root = lit_config.params["scratch"]
config.available_features.add(lit_config.params.get("llvm", "llvm22"))

config.environment["XELOWER"] = lit_config.params["binary"]
config.environment["XELOWER_PLUGIN"] = lit_config.params["plugin"]
config.environment["PATH"] = os.pathsep.join(
    [lit_config.params["llvm_tools"], os.environ["PATH"]]
)

both_faces = shlex.quote(os.path.join(here, "both-faces"))
config.substitutions += [
    ("%lower", f"{both_faces} lower"),
    ("%refuse", f"{both_faces} refuse"),
    ("%xelower", shlex.quote(lit_config.params["binary"])),
    ("%plugin", shlex.quote(lit_config.params["plugin"])),
]
