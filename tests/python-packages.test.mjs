// sunaba-python-packages: what has no oracle. Whole jobs are in cases/python-packages.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { folder, output, ROOT, sandbox, withoutPythonPackages } from "./support/fixtures.mjs";

const open = (t, options) => sandbox(t, { python: true, ...options });
const python = (box, code, options) => output(box, 'python3 -c "$1"', { args: [code], ...options });

describe("the bundled packages", { skip: withoutPythonPackages() }, () => {
  it("have no C function whose type differs from the one it is called with", async (t) => {
    const box = await open(t, { files: { "check.py": readFileSync(join(ROOT, "tests/support/signatures.py")) } });
    const script = `python3 -c 'import numpy, runpy; runpy.run_path("check.py")'`;
    assert.match(await output(box, script), /^\d{4,} functions, 0 of the wrong type\n$/);
  });

  it("draw the chart of examples/chart.mjs", async (t) => {
    const picture = join(folder(t), "chart.png");
    await promisify(execFile)(process.execPath, [join(ROOT, "examples/chart.mjs"), picture]);
    assert.equal(readFileSync(picture).toString("latin1", 1, 4), "PNG");
  });

  it("are imported already for a program that names one, and for no other", async (t) => {
    const report = "import sys; print('pan' + 'das' in sys.modules)";
    const files = {
      "direct.py": `${report} # numpy`,
      "a/main.py": `${report}\nimport helper`,
      "a/helper.py": "import PIL",
    };
    const script = `python3 direct.py; python3 a/main.py; python3 <<< "$1 # matplotlib"; python3 -c "$1"; python3 -S direct.py
      echo "$1; import numpy; print(numpy.arange(4).sum())" | python3`;
    const box = await open(t, { files });
    assert.equal(await output(box, script, { args: [report] }), "True\nTrue\nTrue\nFalse\nFalse\nFalse\n6\n");
  });

  it("import and draw the same without the saved imports", async (t) => {
    const code = `import pandas, hashlib, io; picture = io.BytesIO()
pandas.Series({"北京": 3, "上海": 5}).plot.bar(title="面积 $m^2$").figure.savefig(picture); print(hashlib.md5(picture.getvalue()).hexdigest())`;
    const box = await open(t);
    assert.match(await output(box, 'python3 -c "$1"; echo "$1" | python3', { args: [code] }), /^(\w{32}\n)\1$/);
  });

  it("draw other random numbers in each command", async (t) => {
    const code = `import numpy as np, pandas as pd, random, sympy.core.random as symbolic, tempfile
print(np.random.rand(), np.random.default_rng().random(), random.random(), symbolic.random(), tempfile.mktemp(),
  pd.Series(range(999)).sample(9).sum() + np.random.rand())`;
    const box = await open(t);
    const values = `${await python(box, code)}${await python(box, code)}`.trim().split(/\s/);
    assert.equal(new Set(values).size, 12, values.join(" "));
  });

  it("give way to the user's and the operator's packages", async (t) => {
    const packages = folder(t, { "seaborn/__init__.py": "whose = 'operator'" });
    const box = await open(t, { python: { packages }, files: { "sympy.py": "whose = 'script'" } });
    const script = `site=$(python3 -c 'import site; print(site.getsitepackages()[0])'); mkdir -p $site/openpyxl
      echo "whose = 'user'" > $site/openpyxl/__init__.py
      python3 -c 'import openpyxl, seaborn, sympy; print(openpyxl.whose, seaborn.whose, sympy.whose)'`;
    assert.equal(await output(box, script), "user operator script\n");
  });

  it("satisfy pip, in a virtual environment too", async (t) => {
    const script =
      "python3 -m venv env && . env/bin/activate && pip install -qU pandas Pillow && pip show numpy | grep ^Name:";
    assert.equal(await output(await open(t), script), "Name: numpy\n");
  });

  it("bring their commands", async (t) => {
    const files = { "test_a.py": "import numpy\ndef test_sum():\n  assert numpy.ones( 3 ).sum()==3\n" };
    const script = `set -e; pytest -q | tail -1 | cut -c1-8; black -q test_a.py; tail -1 test_a.py; echo a 1 | tabulate -f plain
      qr hello > code.png; file -b code.png | cut -c1-3; pygmentize -f html test_a.py | cut -c1-4 | head -1; wheel version | cut -c1-5
      fc-list :lang=zh family; fonttools ttx -l /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf | grep -c glyf
      python3 -c 'import setuptools, distutils.core'`;
    assert.equal(
      await output(await open(t, { files }), script),
      "1 passed\n    assert numpy.ones(3).sum() == 3\na  1\nPNG\n<div\nwheel\nNoto Sans CJK SC\nWenQuanYi Micro Hei\n1\n",
    );
  });

  it("draw Chinese, Japanese and Korean whatever font is asked for", async (t) => {
    const code = `import io, matplotlib.pyplot as plt
from matplotlib.font_manager import FontProperties
from PIL import Image, ImageDraw, ImageFont
def chart(text, **font):
    figure = plt.figure(figsize=(1, 1)); figure.text(0, 0, text, **font); figure.savefig(out := io.BytesIO()); plt.close()
    return out.getvalue()
def picture(text, font=None):
    image = Image.new("L", (40, 40)); ImageDraw.Draw(image).text((0, 0), text, 255, font)
    return image.tobytes()
# A missing character would be the same box each time.
for font in {}, {"family": "SimHei"}, {"family": "Microsoft YaHei"}, {"font": FontProperties(fname="C:/Windows/Fonts/msyh.ttc")}:
    print(len({chart(text, **font) for text in "销骨あ한"}), end=" ")
for font in None, ImageFont.truetype("simhei.ttf", 30):
    print(len({picture(text, font) for text in "销骨あ한"}), end=" ")
print(ImageFont.truetype("msyh.ttc").getname()[0])`;
    assert.equal(await python(await open(t), code), "4 4 4 4 4 4 Noto Sans CJK SC\n");
  });

  it("put Chinese into a PDF with no font registered, and pdftotext reads it", async (t) => {
    const code = `from reportlab.pdfgen.canvas import Canvas
page = Canvas("a.pdf"); page.drawString(72, 700, "发票 42"); page.drawString(72, 650, "total"); page.showPage()
page.setFont("SimSun", 12); page.drawString(72, 700, "第二页"); page.save()`;
    const script = `python3 -c "$1"; pdftotext a.pdf; cat a.txt; pdftotext -f 2 -nopgbrk a.pdf -; pdftotext no.pdf; echo $?`;
    assert.equal(
      await output(await open(t), script, { args: [code] }),
      "发票 42\ntotal\n\f第二页\n\f第二页\nI/O Error: Couldn't open file 'no.pdf': No such file or directory.\n1\n",
    );
  });

  it("save what a script shows, and say where", async (t) => {
    const code = `import matplotlib.pyplot as plt, PIL.Image
plt.plot([1, 2]); plt.show()
plt.plot([2, 1]); plt.savefig("own.png"); plt.show()
plt.plot([3, 1]); plt.savefig("early.png"); plt.title("later"); plt.show()
PIL.Image.new("RGB", (2, 2)).show()`;
    const box = await open(t, { files: { "figure-1.png": "mine" } });
    const named = [...(await python(box, code)).matchAll(/is in \/home\/workspace\/(.*)/g)].map((match) => match[1]);
    assert.deepEqual(named, ["figure-2.png", "own.png", "figure-3.png", "image-1.png"]);
    assert.equal(await output(box, "cat figure-1.png; file -b figure-[23].png image-1.png | grep -c PNG"), "mine3\n");
  });

  it("parse pages in East Asian encodings, and refuse to write those that they cannot", async (t) => {
    const code = `from lxml import etree, html
for name in "gbk", "gb2312", "big5", "shift_jis", "euc-kr":
    print(html.fromstring(f"<meta charset={name}><p>中文</p>".encode(name)).text_content(), end=" ")
    print(etree.fromstring(f"<?xml version='1.0' encoding='{name}'?><p>中文</p>".encode(name)).text)
try: print(etree.tostring(etree.fromstring("<p>中文</p>"), encoding="gbk"))
except (LookupError, etree.SerialisationError): print("refused")`;
    assert.equal(await python(await open(t), code), `${"中文 中文\n".repeat(5)}refused\n`);
  });

  it("heed a matplotlibrc", async (t) => {
    const box = await open(t, { files: { matplotlibrc: "figure.dpi: 37\n" } });
    assert.equal(await python(box, "import matplotlib.pyplot as plt; print(plt.figure().dpi)"), "37.0\n");
  });

  it("raise an exception for a corrupt image", async (t) => {
    const code = `import io, random
from PIL import Image
choose, outcomes = random.Random(1), set()
for kind in "PNG", "JPEG", "GIF", "WEBP":
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 50).convert("RGB").save(whole := io.BytesIO(), kind)
    for _ in range(150):
        data = bytearray(whole.getvalue()[:choose.choice([None, 200])])
        for _ in range(4): data[choose.randrange(30, len(data))] = choose.randrange(256)
        try:
            with Image.open(io.BytesIO(data)) as image: image.width * image.height < 10**6 and image.load()
        except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError): outcomes.add(kind)
print(*sorted(outcomes))`;
    assert.equal(await output(await open(t), 'python3 -W ignore -c "$1"', { args: [code] }), "GIF JPEG PNG WEBP\n");
  });

  it("stop inside native code at a timeout or the memory limit", async (t) => {
    const box = await open(t, { limits: { maxMemoryBytes: 256 << 20 } });
    const run = (code, options) => box.exec('python3 -c "$1"', { args: [code], ...options });
    const endless = "import numpy as np; np.broadcast_to(1.0, (10 ** 7, 10 ** 7)).sum()";
    assert.equal((await run(endless, { timeoutMs: 200 })).stopped, "timeout");
    assert.equal((await run(endless, { signal: AbortSignal.timeout(200) })).stopped, "aborted");
    assert.equal((await run("import numpy as np; np.ones(10 ** 8)")).stopped, "memory");
    assert.equal((await run("from PIL import Image; Image.new('RGB', (12000, 12000), 'red')")).stopped, "memory");
    assert.match((await run("import numpy as np; np.ones(2 ** 45 + 1)")).stderr, /MemoryError: Unable to allocate/);
  });

  it("keep exceptions and results apart between threads that change inside native code", async (t) => {
    const code = `import io, time, numpy as np, pandas as pd
from concurrent.futures import ThreadPoolExecutor
from matplotlib import ft2font
from PIL import Image
font = open("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "rb").read()
class Slow(io.BytesIO):
    def read(self, size=-1): time.sleep(0); return super().read(size)
def work(n):
    try: ft2font.FT2Font(Slow(font[:100]))
    except RuntimeError: name = ft2font.FT2Font(Slow(font)).family_name
    Image.new("L", (n + 1, 9)).save(out := io.BytesIO(), "JPEG")
    table = pd.read_csv(Slow(b"a\\n" + b"%d\\n" % n * 1000))
    return name, Image.open(Slow(out.getvalue())).convert("RGB").width - n, int(np.sum(table.a)) - 1000 * n
print(set(ThreadPoolExecutor(4).map(work, range(12))))`;
    assert.equal(await python(await open(t), code), "{('DejaVu Sans', 1, 0)}\n");
  });
});
