"""The report as JUnit XML: one test case for each quantity."""

from xml.etree import ElementTree

from gaugeblock.render.wording import closing, detail, distinct, headline, pass_notes, printable
from gaugeblock.result import EXIT_CODES, Report


def render_junit(report: Report) -> str:
    """A set-up fault is an `error`, and a difference a `failure`."""
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="gaugeblock", tests=str(len(report.quantities)))
    classname = printable(report.metadata)
    if report.variant:  # a CI that gathers every platform's file tells tests apart by class and name alone
        classname += f" [{printable(report.variant)}]"
        properties = ElementTree.SubElement(suite, "properties")
        ElementTree.SubElement(properties, "property", name="variant", value=printable(report.variant))
    names = distinct(printable(result.quantity) for result in report.quantities)
    for name, result in zip(names, report.quantities, strict=True):
        case = ElementTree.SubElement(suite, "testcase", classname=classname, name=name)
        message = printable(result.message or "")
        if result.result == "fail":
            tag = "error" if EXIT_CODES[result.classification] == 2 else "failure"
            ElementTree.SubElement(case, tag, type=result.classification, message=message).text = "\n".join(
                detail(report, result)
            )
        elif result.result == "not-validated":
            ElementTree.SubElement(case, "failure" if report.strict else "skipped", message=f"not validated: {message}")
        ElementTree.SubElement(case, "system-out").text = "\n".join([printable(headline(result)), *pass_notes(result)])
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.SubElement(suite, "system-out").text = "\n".join(closing(report))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
