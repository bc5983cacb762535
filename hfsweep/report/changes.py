"""A comparison of two runs: in sentences, as Markdown, and as JUnit XML with a test for each check."""

from collections.abc import Iterator
from xml.etree import ElementTree

from hfsweep.analysis.changes import EXAMPLES, Check, Comparison
from hfsweep.report.formats import escape_markdown
from hfsweep.report.wording import counted, one_line


def to_markdown(comparison: Comparison) -> str:
    blocks = ["# Comparison of two runs", escape_markdown(verdict(comparison))]
    for title, lines in sections(comparison, EXAMPLES):
        blocks += [f"## {title}", "\n".join(f"- {escape_markdown(line)}" for line in lines)]
    return "\n\n".join(blocks) + "\n"


def to_junit(comparison: Comparison) -> str:
    broken = [check for check in comparison.checks if check.count]
    counts = {"tests": str(len(comparison.checks)), "failures": str(len(broken)), "errors": "0"}
    suites = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(suites, "testsuite", counts, name="hfsweep compare")
    for check in comparison.checks:
        case = ElementTree.SubElement(suite, "testcase", classname="hfsweep.compare", name=check.name)
        if check.count:
            failure = ElementTree.SubElement(case, "failure", message=_title(check))
            failure.text = "\n".join(map(one_line, [*_examples(check, EXAMPLES), *comparison.differences]))
    output = [verdict(comparison), *comparison.differences, *comparison.notes]
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(one_line, output))
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'


def verdict(comparison: Comparison) -> str:
    broken = ", ".join(check.name.lower() for check in comparison.checks if check.count)
    rounded = f", but for {comparison.rounded:,} that another processor rounded" if comparison.rounded else ""
    return (
        f"{f'Failed ({broken})' if broken else 'Passed'}: {counted(comparison.compared, 'cell')} of "
        f"{comparison.new} compared with {comparison.old}, "
        f"at a tolerance of {comparison.tolerance:g}{rounded}."
    )


def sections(comparison: Comparison, most: int) -> Iterator[tuple[str, list[str]]]:
    for check in comparison.checks:
        if check.count:
            yield _title(check), _examples(check, most)
    if comparison.differences:
        harmless = "Differences" if comparison.rounded else "Differences without effect"
        yield harmless if comparison.passed else "Likely causes", comparison.differences
    if comparison.notes:
        yield "Notes", comparison.notes


def _title(check: Check) -> str:
    return f"{check.name}: {check.count:,}" if check.count > 1 else check.name


def _examples(check: Check, most: int) -> list[str]:
    return check.examples[:most] + ([f"and {check.count - most:,} more"] if check.count > most else [])
