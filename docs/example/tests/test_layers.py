from pathlib import Path


def test_domain_does_not_import_requests():
    assert "requests" not in Path("src/parcels/domain.py").read_text()
