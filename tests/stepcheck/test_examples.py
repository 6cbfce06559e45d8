"""Every public name of stepcheck has an example, and every example gives what it shows."""

import doctest
import importlib
import pkgutil

import pytest

import stepcheck

MODULES = [module.name for module in pkgutil.walk_packages(stepcheck.__path__, "stepcheck.")]


@pytest.mark.parametrize("name", ["stepcheck", *MODULES])
def test_examples_are_right(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0


def test_public_names_have_examples():
    names = {name: getattr(stepcheck, name) for name in stepcheck.__all__}
    names |= {name: each for name, each in vars(stepcheck.Checker).items() if name[0] != "_"}
    assert [name for name, each in names.items() if ">>>" not in (each.__doc__ or "")] == []
