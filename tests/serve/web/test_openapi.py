import hypothesis
import pytest
import schemathesis
from schemathesis import checks

PATHS = ["/api/answer", "/api/batch", "/api/search"]


@pytest.fixture(scope="module")
def schema(indexed_site):
    return schemathesis.openapi.from_url(f"{indexed_site.url}/openapi.json")


def test_the_document_is_valid_and_its_examples_are_answered(schema, indexed_site):
    schema.validate()
    for path in PATHS:
        body = schema.raw_schema["paths"][path]["post"]["requestBody"]
        assert indexed_site.call(path, body["content"]["application/json"]["example"]).status == 200


def test_it_names_every_field_of_a_result(schema, indexed_site):
    result = indexed_site.call("/api/answer", {"question": "台灯有几档"}).json
    described = schema.raw_schema["components"]["schemas"]
    assert set(described["Result"]["required"]) == set(result)
    assert set(described["Answer"]["required"]) == set(result["answers"][0])


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
@pytest.mark.parametrize("path", PATHS)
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
