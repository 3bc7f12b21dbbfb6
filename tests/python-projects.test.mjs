// Whole projects, with the tools that people use for them, unmodified.
import assert from "node:assert/strict";
import { it } from "node:test";
import { sandbox } from "./support/fixtures.mjs";
import { wheels } from "./support/wheels.mjs";

const INSTALL = "pip install -q --no-compile --no-index -f /wheels";

async function run(t, files, script) {
  const mounts = [{ source: wheels(), target: "/wheels" }];
  const box = await sandbox(t, { python: { bundled: false }, files, mounts, limits: { timeoutMs: 600_000 } });
  const { stdout, stderr, exitCode } = await box.exec(`set -e; ${script}`);
  assert.equal(exitCode, 0, stderr);
  return stdout;
}

it("pip builds a project with its own backend, in isolation or editable", async (t) => {
  const files = {
    "calc/pyproject.toml": `[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
[project]
name = "calc"
version = "1.0"
scripts = { calc = "calc:main" }`,
    "calc/src/calc/__init__.py": "def main(): print('first')",
  };
  const script = `pip install ./calc 2>&1 | grep -o 'built with setuptools, which is not installed'
    ${INSTALL} ./calc; calc
    ${INSTALL} setuptools; pip install -q -e ./calc; sed -i s/first/second/ calc/src/calc/__init__.py; calc`;
  assert.equal(await run(t, files, script), "built with setuptools, which is not installed\nfirst\nsecond\n");
});

it("pip backtracks past native code, and leaves out a speed-up", async (t) => {
  const make = `import zipfile
def wheel(name, version, files, needs=None):
    tag = 'cp39-abi3-linux_x86_64' if any(path.endswith('.so') for path in files) else 'py3-none-any'
    info = f'{name}-{version}.dist-info'
    about = f'Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n' + (f'Requires-Dist: {needs}\\n' if needs else '')
    files |= {f'{info}/METADATA': about, f'{info}/WHEEL': 'Wheel-Version: 1.0', f'{info}/RECORD': ''}
    with zipfile.ZipFile(f'{name}-{version}-{tag}.whl', 'w') as archive:
        for path, text in files.items(): archive.writestr(path, text)
guarded = 'try: from ._c import kind\\nexcept ImportError: '
wheel('soft', 1, {'soft/__init__.py': guarded + 'kind = "pure"', 'soft/_c.abi3.so': ''})
wheel('hard', 1, {'hard/__init__.py': guarded + 'raise', 'hard/_c.abi3.so': ''})
wheel('app', 1, {'app.py': 'import soft; print(1, soft.kind)'}, 'soft')
wheel('app', 2, {'app.py': 'import hard'}, 'hard')`;
  const script = `python3 make.py; pip install -q -f . app; python3 -m app; find /usr/local -name '*.so'
    pip install hard-*.whl 2>&1 | grep -o 'hard contains native code'`;
  assert.equal(await run(t, { "make.py": make }, script), "1 pure\nhard contains native code\n");
});

it("flake8 checks files in its pool, and curl calls a Flask app", async (t) => {
  const app = `import flask
app = flask.Flask(__name__)
app.add_url_rule("/", "sum", lambda: [sum(flask.request.json)])
`;
  const script = `${INSTALL} flake8 flask; flake8 --exit-zero -j 2
    flask run 2>/dev/null >&2 & until curl -s -X GET --json '[1, 2]' localhost:5000; do sleep 0.1; done; kill $!`;
  assert.equal(
    await run(t, { "app.py": app, "unused.py": "import os\n" }, script),
    "./unused.py:1:1: F401 'os' imported but unused\n[3]\n",
  );
});

it("Django tests a project on SQLite", async (t) => {
  const test = `from django.contrib.auth.models import Group
from django.test import TestCase
class Admin(TestCase):
    def test_page(self):
        Group.objects.create(name="a")
        self.assertContains(self.client.get("/admin/login/"), "Log in")`;
  const script = `${INSTALL} django; django-admin startproject site1 .; python3 manage.py test 2>&1 | grep -Eo '^(Ran 1 test|OK)'`;
  assert.equal(await run(t, { "test_admin.py": test }, script), "Ran 1 test\nOK\n");
});
