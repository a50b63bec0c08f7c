"""From launch arguments and a parameter file to the nodes that run."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bilas_ros.core.errors import BilasError
from bilas_ros.nodes.plan import make_plan, parse_arguments
from bilas_ros.nodes.wiring import ARGUMENTS, WIRING

SHIPPED = Path(__file__).parents[2] / "config/parameters.yaml"
STAGES = {"render", "attention", "classifier"}


@pytest.fixture
def plan_with(tmp_path):
    def plan(text, encoding="utf-8", **arguments):
        file = tmp_path / "parameters.yaml"
        file.write_bytes(text.encode(encoding))
        return make_plan({"params_file": str(file), **arguments})

    return plan


@pytest.mark.parametrize(
    ("words", "others", "remappings"),
    [
        ("", {"scanner"}, {}),
        ("cloud_topic:=/ouster/points", set(), {"points": "/ouster/points"}),
        ("cloud_topic:=ouster/points", set(), {"points": "/ouster/points"}),
        ("bag:=drive cloud_topic:=/lidar", {"player"}, {}),
        ("map:=True", {"scanner", "map"}, {}),
    ],
)
def test_arguments_choose_the_nodes(words, others, remappings):
    plan = make_plan(parse_arguments(words.split()))
    assert plan.nodes.keys() == STAGES | others
    assert plan.remappings == remappings


def test_a_parameter_goes_in_its_own_type_to_each_node_that_has_it():
    nodes = make_plan({"max_range": "8", "method": "paper", "target_frame": "1"}).nodes
    assert nodes["render"] == {"max_range": 8.0, "target_frame": "1"}
    assert isinstance(nodes["render"]["max_range"], float)
    assert nodes["attention"] == nodes["classifier"] == {"method": "paper"}


def test_one_name_means_one_thing():
    assert all(d == ARGUMENTS[d.name] for wire in WIRING for d in wire.settings.declared())


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("min_scor:=0.3", "Did you mean min_score"),
        ("min_score=0.3", "name:=value"),
        ("min_score:=3", "from 0 to 1"),
        ("classes:=unicorn", "neither a shipped class"),
        ("classes:=~bin.npz", "neither a shipped class"),
        ("params_file:=~mine.yaml", "No such file"),
        ("min_range:=40", "less than max_range"),
        ("namespace:=my-robot", "ROS name"),
        ("params_file:=/no/such/file", "No such file"),
    ],
)
def test_a_bad_argument_is_refused(word, message):
    with pytest.raises(BilasError, match=message):
        make_plan(parse_arguments([word]))


def test_an_argument_for_a_node_that_does_not_run_is_reported():
    assert "player node is not started" in make_plan({"rate": "2"}).warnings[0]


@pytest.mark.parametrize(
    "section", ["/**:", "classifier:", "/bilas/classifier:", "/**/classifier:", "/*/classifier:"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_may_name_a_node_in_any_of_ros_s_ways(plan_with, section, encoding):
    plan = plan_with(f"{section}\r\n  ros__parameters:\r\n    min_score: 1e-1\r\n", encoding)
    assert plan.nodes["classifier"] == {"min_score": 0.1}
    assert not plan.warnings


def test_arguments_override_a_node_s_section_which_overrides_a_wildcard(plan_with):
    text = """
    bilas: {render: {ros__parameters: {max_range: 5, min_range: 1}}}
    /**: {ros__parameters: {max_range: 9, accumulate: 2}}
    """
    render = plan_with(text, min_range="0.2").nodes["render"]
    assert render == {"min_range": 0.2, "max_range": 5, "accumulate": 2}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("/**: {ros__parameters: {min_scor: 0.3}}", "Did you mean min_score"),
        ("render: {ros__parameters: {min_score: 0.3}}", "belongs to the classifier node"),
        ("clasifier: {ros__parameters: {min_score: 0.3}}", "Did you mean classifier"),
        ("/other/render: {ros__parameters: {max_range: 3}}", "no section names a node"),
        ("/**: {ros__parameters: {cloud_topic: /points}}", "is a launch argument"),
    ],
)
def test_what_ros_would_pass_over_in_a_file_is_reported(plan_with, text, warning):
    assert warning in plan_with(text).warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_score: 0.3", "ros__parameters"),
        ("/**: {ros_parameters: {min_score: 0.3}}", "ros__parameters"),
        ("/**: {ros__parameters: {min_score: '0,3'}}", "min_score must be a number"),
        ("/**:\n\tros__parameters:", "line 2"),
        ("&loop {a: *loop}", "parameters.yaml"),
    ],
)
def test_a_bad_file_is_refused(plan_with, text, message):
    with pytest.raises(BilasError, match=message):
        plan_with(text)


def test_a_section_that_stands_twice_loses_nothing(plan_with):
    text = """
    render: {ros__parameters: {max_range: 5, min_range: 1}}
    render: {ros__parameters: {max_range: 9, accumulate: 2}}
    """
    assert plan_with(text).nodes["render"] == {"min_range": 1, "max_range": 9, "accumulate": 2}


def test_text_may_be_left_blank_or_be_a_list(plan_with):
    nodes = plan_with("/**: {ros__parameters: {classes: [chair, sofa], target_frame: }}").nodes
    assert nodes["classifier"] == {"classes": "chair,sofa"}
    assert nodes["render"] == {"target_frame": ""}


def test_attention_and_classifier_cannot_be_told_different_things(plan_with):
    nodes = plan_with("classifier: {ros__parameters: {method: paper}}").nodes
    assert nodes["attention"] == nodes["classifier"] == {"method": "paper"}
    with pytest.raises(BilasError, match="method"):
        plan_with(
            "{classifier: {ros__parameters: {method: paper}},"
            " attention: {ros__parameters: {method: guided}}}"
        )


def test_the_shipped_file_holds_every_parameter_at_its_default():
    for arguments in ({"map": True}, {"bag": "drive"}):
        plan = make_plan({"params_file": str(SHIPPED), **arguments})
        assert not plan.warnings
        for wire in (wire for wire in WIRING if wire.name in plan.nodes):
            defaults = {declared.name: declared.default for declared in wire.settings.declared()}
            expected = {name: arguments.get(name, value) for name, value in defaults.items()}
            assert plan.nodes[wire.name] | {"map": False} == expected | {"map": False}


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(sorted(ARGUMENTS)), st.text(max_size=8), max_size=2))
def test_any_text_gives_a_plan_or_our_own_error(arguments):
    try:
        plan = make_plan(arguments)
    except BilasError as error:
        assert any(name in str(error) for name in arguments)
    else:
        assert plan.nodes.keys() >= STAGES
