"""Users' code travels to workers by value, since a worker may share no disk with the client."""

import sys
from collections.abc import Set

import cloudpickle

from simkit.errors import InputError
from simkit.jit.ownership import is_installed


def pack(value: object, modules: Set[str], label: str) -> bytes:
    """A pickle that holds whatever `value` uses of the users' own `modules`."""
    ours = cloudpickle.list_registry_pickle_by_value() | {"__main__"}
    users = [
        sys.modules[name]
        for name in modules & sys.modules.keys() - ours
        if not name.startswith("simkit.") and not is_installed(name)
    ]
    for module in users:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(f"{label} cannot be sent to another process: {error}") from None
    finally:
        for module in users:
            cloudpickle.unregister_pickle_by_value(module)
