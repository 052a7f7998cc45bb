import pytest

KOTLIN = {"app/src/Main.kt": "", "app/build.gradle.kts": "kotlin { compilerOptions { allWarningsAsErrors = true } }\n"}
JAVA = {"src/Main.java": "", "pom.xml": "<project><failOnWarning>true</failOnWarning></project>"}
SWIFT = {"Sources/App/App.swift": ""}


@pytest.mark.parametrize(
    ("rule", "command", "files", "is_door"),
    [
        ("Never use deprecated APIs.", "./gradlew build", KOTLIN, True),
        ("Never use deprecated APIs.", "./gradlew spotlessCheck", KOTLIN, False),
        ("Never use deprecated APIs.", "mvn verify", JAVA, False),
        ("The code must compile without warnings.", "mvn verify", JAVA, True),
        ("The code must compile without warnings.", "swift build -Xswiftc -warnings-as-errors", SWIFT, True),
        ("The code must compile without warnings.", "swift build", SWIFT, False),
    ],
)
def test_warnings_as_errors(judge, rule, command, files, is_door):
    assert (judge(rule, command, files).verdict == "door") == is_door


ENGINES = {"package.json": '{"engines": {"node": "^24.1 || >=26"}}'}
STRICT = ENGINES | {".npmrc": "engine-strict=true\n"}
ENFORCER = {"pom.xml": "<goal>enforce</goal><requireJavaVersion><version>[21,)</version></requireJavaVersion>"}


@pytest.mark.parametrize(
    ("rule", "files", "is_door"),
    [
        ("Use Node 24 or later.", STRICT, True),
        ("Use Node 24 or later.", ENGINES, False),
        ("Use Node 26.", STRICT, False),
        ("Code must stay compatible with Node 24.", STRICT, False),
        ("You must build with JDK 21.", ENFORCER, True),
        ("You must build with JDK 25.", ENFORCER, False),
    ],
)
def test_runtime_versions(judge, rule, files, is_door):
    assert (judge(rule, "", files).verdict == "door") == is_door


@pytest.mark.parametrize(
    ("rule", "is_door"),
    [
        ("Always commit the lockfile.", True),
        ("Always install again in each other checkout of yours after you pull — git only updates the lockfile.", False),
        ("Keep the current design locked.", False),
        ("Always start the browser from this checkout, so that its version matches the lockfile.", False),
    ],
)
def test_a_mention_of_a_lock_is_no_rule_about_the_lock_file(judge, rule, is_door):
    assert (judge(rule, "npm ci", {"package.json": "{}", "package-lock.json": "{}"}).verdict == "door") == is_door
