"""The JSON Schema agrees with the reader, whose messages list what it takes."""

import json
import re
import tomllib

import jsonschema
import osgcuda
import pytest
from conftest import DATA

SCHEMA = json.loads((DATA / "osgcuda.schema.json").read_text())
TABLES = {"file": SCHEMA, **{name: table for name, table in SCHEMA["definitions"].items() if "properties" in table}}
# Where each table stands. The reader takes other keys for each kind of pass.
PLACES = {
    "file": [""],
    "scene": ["[scene]"],
    "range": ["[parameters.a]"],
    "image": ["[images.a]"],
    "matrices": ["[images.a.camera]"],
    "buffer": ["[buffers.a]"],
    "camera": ["[cameras.a]"],
    "outputs": ["[cameras.a.outputs]"],
    "pass": ["[[pass]]\ninput = 'scene'\noutput = 'a'", "[[pass]]\npipeline = 'a'"],
    "texture": ["[[pass]]\ncode = ''\nkernel = 'k'\n[pass.textures.a]"],
    "draw": ["[[draw]]"],
}


def offered(text):
    with pytest.raises(osgcuda.Error, match="here are ") as raised:
        osgcuda.Renderer.from_string(text, (1, 1)).render()
    return set(str(raised.value).split("here are ")[1].split(", "))


def mistakes(text):
    return [error.message for error in jsonschema.Draft4Validator(SCHEMA).iter_errors(tomllib.loads(text))]


@pytest.mark.parametrize("name", TABLES)
def test_keys_and_choices_are_the_readers(name):
    keys = TABLES[name]["properties"]
    listed = set().union(*(offered(f"{place}\nzzzzzz = 'a'") for place in PLACES[name]))
    if name == "outputs":  # The message gives one spelling.
        listed |= {key.replace("color", "colour") for key in listed}
    assert listed == set(keys)
    for key, value in keys.items():
        if "enum" in value:
            assert offered(f"{PLACES[name][0]}\n{key} = 'zzzzzz'") == set(value["enum"])


def test_every_pipeline_of_the_project_is_valid():
    jsonschema.Draft4Validator.check_schema(SCHEMA)
    root = DATA.parent
    files = [*DATA.glob("*.osgcuda"), *root.glob("tests/io/version1/*.osgcuda")]
    texts = [file.read_text("utf-8-sig") for file in files]
    for page in root.glob("docs/*.md"):
        texts += re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)
    assert len(texts) > len(files) > 0
    assert [mistake for text in texts for mistake in mistakes(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "images.a.sise = [1, 1]",
        "images.a.size = [0, 1]",
        "buffers.a.count = 1.5",
        "parameters.a = { value = 1, mix = 0 }",
        "[[pass]]\nsource = 'a.cu'",
        "[[pass]]\npixel = '1'\nfilter = 'box'",
    ],
)
def test_both_refuse_a_mistake(text):
    assert mistakes(text)
    with pytest.raises(osgcuda.Error):
        osgcuda.Renderer.from_string(text, (1, 1))
