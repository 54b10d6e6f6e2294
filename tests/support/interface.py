"""Lists every name that a user's program can depend on, one a line. Run it to print them."""

import argparse
import dataclasses
import inspect
import os
import sys

import bpy

import footfall
from footfall import api
from footfall.cli import arguments
from footfall.core import errors


def public_names():
    """The add-on must be registered."""
    return {*_functions(), *_results(), *_operators(), *_properties(bpy.context.scene.footfall, "scene"), *_flags()}


def _functions():
    for name in api.__all__:
        yield f"api.{name}"
        if inspect.isfunction(function := getattr(api, name)):
            parameters = inspect.signature(function).parameters.values()
            for place, each in enumerate(parameters):
                if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
                    yield f"api.{name} argument {place}: {each.name}"
                elif each.kind is each.KEYWORD_ONLY:
                    yield f"api.{name} keyword: {each.name}"
            required = [each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]
            yield f"api.{name} requires: {', '.join(required)}"
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield from (f"core.errors.{name} is a {base.__name__}" for base in error.__mro__[1:-2])


def _results():
    rig = api.add_creature(legs=2)
    anatomy, result = api.detect(rig), api.bake(rig)
    for each in (anatomy, anatomy.legs[0], result, result.quality, result.settings, api.ExportResult):
        kind = each if isinstance(each, type) else type(each)
        yield from (f"{kind.__name__}.{field.name}" for field in dataclasses.fields(kind))
    states = result.clip.states
    yield f"clip.states has {states.shape[1]} columns of {sorted(set(states.ravel().tolist()))}"


def _operators():
    for name in dir(bpy.ops.footfall):
        yield f"ops.{name}"
        yield from (
            f"ops.{name}.{each}" for each in getattr(bpy.ops.footfall, name).get_rna_type().properties.keys()[1:]
        )


def _properties(group, path):
    for each in group.bl_rna.properties:
        if each.identifier not in ("rna_type", "name") or each.is_runtime:
            yield f"{path}.{each.identifier}"
            if each.type == "POINTER" and isinstance(inner := getattr(group, each.identifier), bpy.types.PropertyGroup):
                yield from _properties(inner, f"{path}.{each.identifier}")
            elif each.type == "ENUM":
                yield from (f"{path}.{each.identifier} = {item.identifier}" for item in each.enum_items)


def _flags():
    (commands,) = (each for each in arguments._parser()._actions if isinstance(each, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        yield from (f"footfall {name} {flag}" for action in parser._actions for flag in action.option_strings)


if __name__ == "__main__":
    footfall.register()
    print(*sorted(public_names()), sep="\n")
    sys.stdout.flush()
    os._exit(0)
