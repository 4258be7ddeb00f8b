import hypothesis
import pytest
import schemathesis
from schemathesis import checks


@pytest.fixture(scope="module")
def schema(indexed_site):
    return schemathesis.openapi.from_url(f"{indexed_site.url}/openapi.json")


def test_the_document_is_valid_and_its_examples_are_answered(schema, site):
    schema.validate()
    for path in ("/api/answer", "/api/batch"):
        body = schema.raw_schema["paths"][path]["post"]["requestBody"]
        assert site.call(path, body["content"]["application/json"]["example"]).status == 200


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
@pytest.mark.parametrize("path", ["/api/answer", "/api/batch"])
def test_schemathesis_finds_no_server_error_and_no_undocumented_reply(schema, path, mode):
    statuses = set()

    @hypothesis.settings(suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(schema[path]["POST"].as_strategy(generation_mode=mode))
    def check(case):
        wanted = [
            checks.not_a_server_error,
            checks.status_code_conformance,
            checks.content_type_conformance,
            checks.response_schema_conformance,
        ]
        statuses.add(case.call_and_validate(checks=wanted).status_code)

    check()
    assert (200 in statuses) == mode.is_positive
