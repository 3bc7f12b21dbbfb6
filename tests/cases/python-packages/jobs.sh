#### docx mail merge
printf 'name,amount\nRobin Sample,1200\n林小样,85.5\n' > list.csv
python3 - <<'EOF'
import csv
from docx import Document
d = Document(); p = d.add_paragraph("Dear {{na"); p.add_run("me}},").italic = True
d.add_paragraph("DELETE THIS NOTE"); d.add_table(1, 2).rows[0].cells[1].text = "Due: {{amount}}"; d.save("template.docx")
for i, row in enumerate(csv.DictReader(open("list.csv", encoding="utf-8")), 1):
    d = Document("template.docx")
    for p in d.paragraphs + [p for t in d.tables for r in t.rows for c in r.cells for p in c.paragraphs]:
        if "DELETE" in p.text: p._element.getparent().remove(p._element)
        elif "{{" in p.text:
            p.text = p.text.replace("{{name}}", row["name"]).replace("{{amount}}", f"{float(row['amount']):,.2f}")
    d.core_properties.title = f"Letter {i}"; d.save(f"letter-{i}.docx")
    d = Document(f"letter-{i}.docx")
    print(d.core_properties.title, [p.text for p in d.paragraphs], d.tables[0].cell(0, 1).text)
EOF

#### lxml xpath edit validate
cat > pom.xml <<'EOF'
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://example.com/pom">
  <!-- keep sorted -->
  <dependency scope="test"><name>checker</name><version>4.1</version></dependency>
  <dependency><name>logger</name><version>2.0</version></dependency>
</project>
EOF
python3 - <<'EOF'
from lxml import etree
ns = {"p": "http://example.com/pom"}; tree = etree.parse("pom.xml")
print(tree.xpath("//p:dependency[not(@scope)]/p:name/text()", namespaces=ns), tree.xpath("count(//p:version)", namespaces=ns))
v = tree.xpath("//p:dependency[p:name='logger']/p:version", namespaces=ns)[0]; v.text = "2.17"; print("line", v.sourceline)
print(etree.tostring(tree, encoding="unicode"))
xsd = etree.XMLSchema(etree.XML('<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="qty" type="positiveInteger"/></schema>'))
print([xsd.validate(etree.XML(f"<qty>{q}</qty>")) for q in (3, -1)])
try: etree.fromstring("<a>\n<b></a>")
except etree.XMLSyntaxError as e: print("malformed at line", e.lineno)
EOF

#### matplotlib bar chinese
python3 - <<'EOF' 2>/dev/null
import matplotlib
matplotlib.use("Agg")
import matplotlib.pyplot as plt
plt.rcParams["font.sans-serif"] = ["Noto Sans CJK SC", "Noto Sans CJK JP", "SimHei", "DejaVu Sans"]
fig, ax = plt.subplots(figsize=(6, 4))
ax.bar(["一月", "二月", "三月"], [120, 95, 143]); ax.set_title("月度销售额")
fig.savefig("chart.png", dpi=100)
print([t.get_text() for t in ax.get_xticklabels()])
EOF
file chart.png | cut -d, -f1,2

#### matplotlib dashboard subplots
python3 - <<'EOF'
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
rng = np.random.default_rng(1); x = rng.normal(50, 10, 300); y = 2 * x + rng.normal(0, 8, 300)
plt.style.use("ggplot")
fig, ((a, b), (c, d)) = plt.subplots(2, 2, figsize=(8, 6), constrained_layout=True)
counts, _, _ = a.hist(x, bins=range(10, 100, 10))
fig.colorbar(b.scatter(x, y, c=y, cmap="viridis", s=8), ax=b)
_, _, shares = c.pie([45, 30, 25], labels=["Web", "App", "Store"], autopct="%1.1f%%")
box = d.boxplot([x, y])
fig.suptitle("Overview"); fig.savefig("dash.png", dpi=80)
print(counts.astype(int).tolist(), [t.get_text() for t in shares], [f"{m.get_ydata()[0]:.1f}" for m in box["medians"]])
im = Image.open("dash.png").convert("L"); print(im.size)
print([im.crop((i, j, i + 320, j + 240)).getextrema()[0] < 150 for j in (0, 240) for i in (0, 320)])
EOF

#### matplotlib dates twin axis
python3 - <<'EOF'
import matplotlib.dates as mdates, matplotlib.pyplot as plt, numpy as np, pandas as pd
from matplotlib.ticker import FuncFormatter
from PIL import Image
df = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=100), "revenue": np.arange(100) * 40_000_000})
fig, ax = plt.subplots(figsize=(9, 4))
ax.plot(df.day, df.revenue, color="red", lw=3, label="Revenue"); ax.fill_between(df.day, df.revenue, alpha=0.1)
ax.set_xlim(df.day.min(), df.day.max()); ax.set_yticks([0, 2e9, 4e9])
ax.xaxis.set_major_locator(mdates.MonthLocator()); ax.xaxis.set_major_formatter(mdates.DateFormatter("%b %Y"))
ax.yaxis.set_major_formatter(FuncFormatter(lambda v, _: f"{v / 1e9:.1f}B"))
ax.twinx().plot(df.day, df.revenue.cumsum(), color="blue", lw=3)
ax.annotate("peak", (df.day.iloc[-1], df.revenue.max()), xytext=(-60, -20), textcoords="offset points", arrowprops={"arrowstyle": "->"})
ax.legend(); fig.autofmt_xdate(); fig.savefig("trend.png", dpi=100)
print([t.get_text() for t in ax.get_xticklabels()], [t.get_text() for t in ax.get_yticklabels()])
im = Image.open("trend.png").convert("RGB"); colours = {c for n, c in im.getcolors(1 << 20) if n > 300}
print(im.size, (255, 0, 0) in colours, (0, 0, 255) in colours)
EOF

#### matplotlib pandas plot yahei
printf '季度,华东,华南\nQ1,120,80\nQ2,150,95\nQ3,90,130\n' > 销量.csv
python3 - <<'EOF' 2>/dev/null
import matplotlib.pyplot as plt
import pandas as pd
from PIL import Image, ImageStat
plt.rcParams["font.sans-serif"] = ["Microsoft YaHei", "SimHei", "WenQuanYi Micro Hei", "Arial Unicode MS"]
plt.rcParams["axes.unicode_minus"] = False
df = pd.read_csv("销量.csv", index_col="季度")
ax = df.plot(kind="bar", stacked=True, rot=0, figsize=(6, 4), title="各区域销量")
plt.savefig("销量.png", dpi=150, bbox_inches="tight"); plt.savefig("销量.jpg", dpi=100); plt.show()
print([t.get_text() for t in ax.get_legend().get_texts()], [int(p.get_y() + p.get_height()) for p in ax.patches])
png, jpg = Image.open("销量.png"), Image.open("销量.jpg")
print(700 < png.width < 1000, round(png.info["dpi"][0]), ImageStat.Stat(png.convert("L")).stddev[0] > 20, jpg.format, jpg.size)
EOF

#### numpy big integers
python3 - <<'EOF'
import numpy as np
a = np.arange(1, 100_001)
print(a.dtype, a.sum(), (a ** 2).sum(), a @ a)
print(np.prod(np.arange(1, 21)), np.cumprod([1000] * 5).tolist())
print(np.array([86_400, 31_536_000]) * 1000)
print(np.linalg.matrix_power(np.array([[1, 1], [1, 0]]), 80)[0, 1])
print(np.array([3.2e9, 1.7e12]).astype(int).tolist(), np.iinfo(int).max)
counts = np.zeros(2, dtype=int); counts += 2_000_000_000; counts *= 2
print(counts.tolist(), np.full((3000, 3000), 255, np.uint8).sum())
sieve = np.ones(2_000_000, bool); sieve[:2] = False
for i in range(2, 1415):
    if sieve[i]: sieve[i * i::i] = False
print(np.nonzero(sieve)[0].sum())
EOF

#### numpy fft tones
python3 - <<'EOF'
import wave
import numpy as np
rate = 8000; t = np.arange(rate) / rate
x = 0.5 * np.sin(2 * np.pi * 440 * t) + 0.2 * np.sin(2 * np.pi * 1200 * t)
with wave.open("tone.wav", "wb") as w:
    w.setnchannels(1); w.setsampwidth(2); w.setframerate(rate); w.writeframes((x * 32767).astype("<i2").tobytes())
with wave.open("tone.wav") as w:
    y = np.frombuffer(w.readframes(w.getnframes()), "<i2") / 32767
spec, freq = np.fft.rfft(y), np.fft.rfftfreq(len(y), 1 / rate)
for i in np.argsort(-np.abs(spec))[:2]:
    print(f"{freq[i]:.0f} Hz amplitude {2 * abs(spec[i]) / len(y):.3f}")
spec[freq > 800] = 0
print(f"rms before {np.sqrt(np.mean(y ** 2)):.3f} after {np.fft.irfft(spec).std():.3f}")
EOF
wc -c < tone.wav

#### numpy linear algebra pca
python3 - <<'EOF'
import numpy as np
np.set_printoptions(precision=4, suppress=True)
A = np.array([[4, 1, 2], [1, 3, 0.7], [2, 0.7, 5]])
print(f"det={np.linalg.det(A):.4f} rank={np.linalg.matrix_rank(A)} cond={np.linalg.cond(A):.3f}")
print(np.linalg.inv(A)); print(np.linalg.eigvalsh(A)); print(np.linalg.cholesky(A))
X = np.array([[50, 1, 30], [80, 2, 12], [65, 2, 20], [120, 4, 5], [95, 3, 18], [70, 1, 8]], float)
coef = np.linalg.lstsq(np.c_[np.ones(6), X], [150, 260, 205, 400, 300, 228], rcond=None)[0]
print(coef.round(2))
s = np.linalg.svd((X - X.mean(0)) / X.std(0), compute_uv=False)
print("explained:", s ** 2 / (s ** 2).sum())
try:
    np.linalg.inv([[1, 2], [2, 4]])
except np.linalg.LinAlgError:
    print("singular")
EOF

#### numpy load save arrays
printf '# x,y,z\n1,2.5,3\n4,,6\n7,8.5,9\n10,1,12\n' > m.csv
python3 - <<'EOF'
import numpy as np
m = np.genfromtxt("m.csv", delimiter=",")
m = np.where(np.isnan(m), np.nanmean(m, axis=0), m)
np.savez_compressed("m.npz", m=m, order=np.argsort(m[:, 1])); np.save("ids.npy", np.arange(3))
np.savetxt("scaled.csv", (m - m.min(0)) / np.ptp(m, axis=0), fmt="%.3f", delimiter=",")
z = np.load("m.npz")
print(sorted(z.files), z["order"], z["m"].shape, np.load("ids.npy").dtype)
d = np.linalg.norm(m[:, None] - m[None], axis=-1); np.fill_diagonal(d, np.inf)
print(d.argmin(1), np.convolve(m[:, 0], [0.5, 0.5], "valid"), np.busday_count("2024-03-01", "2024-04-01"))
EOF
cat scaled.csv

#### numpy regression
python3 - <<'EOF'
import numpy as np
x = np.array([1, 2, 3, 4, 5.]); y = np.array([2.1, 3.9, 6.2, 7.8, 10.1])
m, b = np.polyfit(x, y, 1)
print(f"y={m:.3f}x+{b:.3f} r={np.corrcoef(x, y)[0, 1]:.4f} p90={np.percentile(y, 90):.2f}")
print(np.linalg.solve([[2, 1], [1, 3]], [3, 5]).round(3).tolist())
EOF

#### numpy seeded simulation
python3 - <<'EOF'
import numpy as np
rng = np.random.default_rng(42)
print(rng.integers(1, 7, 10), rng.choice(["red", "green", "blue"], 4, p=[0.5, 0.3, 0.2]).tolist(), rng.permutation(8))
xy = rng.random((100_000, 2))
print("pi ~", round(4 * float(((xy ** 2).sum(1) < 1).mean()), 4))
sample = rng.normal(100, 15, 200)
means = rng.choice(sample, (1000, 200)).mean(axis=1)
print("95%% CI: %.2f to %.2f" % tuple(np.percentile(means, [2.5, 97.5])))
print(np.histogram(sample, bins=[0, 85, 100, 115, 200])[0], rng.poisson(3, 5), rng.integers(10**11, 10**12, 2))
np.random.seed(0)
print(np.random.randint(0, 100, 5), np.random.randn(3).round(4))
EOF

#### openpyxl edit existing
python3 - <<'EOF'
from datetime import date
import pandas as pd
from openpyxl import load_workbook
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
pd.DataFrame({"sku": [6900000000017, 6900000000024, 6900000000031], "qty": [4, 0, 25], "price": [9.9, 5, 1.25], "date": [date(2024, 3, d) for d in (1, 2, 3)]}).to_excel("stock.xlsx", index=False, sheet_name="Stock")
wb = load_workbook("stock.xlsx"); ws = wb["Stock"]; ws.delete_rows(3); ws["E1"] = "value"
for r in range(2, ws.max_row + 1):
    ws.cell(r, 5, f"=B{r}*C{r}").number_format = "#,##0.00"
ws.freeze_panes = "A2"; ws.auto_filter.ref = ws.dimensions; ws.column_dimensions["A"].width = 18
ws.conditional_formatting.add("B2:B3", CellIsRule(operator="lessThan", formula=["5"], fill=PatternFill("solid", bgColor="FFC7CE")))
dv = DataValidation(type="list", formula1='"yes,no"'); ws.add_data_validation(dv); dv.add("F2:F3"); wb.save("stock.xlsx")
with pd.ExcelWriter("stock.xlsx", mode="a", engine="openpyxl") as w:
    pd.DataFrame({"rows": [2]}).to_excel(w, sheet_name="Summary", index=False)
wb = load_workbook("stock.xlsx"); ws = wb["Stock"]
for row in ws.iter_rows(values_only=True): print(*row, sep=" | ")
print(wb.sheetnames, ws.freeze_panes, ws.auto_filter.ref, ws["E2"].number_format, len(ws.conditional_formatting), ws.data_validations.dataValidation[0].sqref)
print("cached:", load_workbook("stock.xlsx", data_only=True)["Stock"]["E2"].value)
EOF

#### openpyxl report
python3 - <<'EOF'
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font, PatternFill
from openpyxl.chart import BarChart, Reference
wb = Workbook(); ws = wb.active; ws.title = "预算"
for r in [("项目", "金额"), ("房租", 3000), ("餐饮", 1500), ("合计", "=SUM(B2:B3)")]: ws.append(r)
for c in ws[1]: c.font = Font(bold=True); c.fill = PatternFill("solid", fgColor="DDEEFF")
ch = BarChart(); ch.add_data(Reference(ws, min_col=2, min_row=1, max_row=3), titles_from_data=True); ws.add_chart(ch, "D2")
wb.save("budget.xlsx")
for row in load_workbook("budget.xlsx")["预算"].iter_rows(values_only=True): print(row)
EOF
unzip -l budget.xlsx | grep -c 'charts/chart'

#### pandas bom semicolon utf16
printf '\xef\xbb\xbfArtikel;Preis;Menge;Datum\r\nKäse;1.234,50;2;03.02.2024\r\nBrot;2,99;10;15.02.2024\r\n"Öl; kalt";7,10;3;01.03.2024\r\n' > eu.csv
printf 'Artikel\tLager\nKäse\tNord\nBrot\tSüd\n' | iconv -f utf-8 -t utf-16 > lager.txt
python3 - <<'EOF'
import pandas as pd
df = pd.read_csv("eu.csv", sep=";", decimal=",", thousands=".", dtype={"Datum": str})
print(list(df.columns))
df["Datum"] = pd.to_datetime(df["Datum"], dayfirst=True)
df["Summe"] = df.Preis * df.Menge
df = df.merge(pd.read_csv("lager.txt", sep="\t", encoding="utf-16"), how="left").fillna({"Lager": "?"})
print(df.to_csv(index=False, float_format="%.2f"), end="")
print(df.groupby(df.Datum.dt.to_period("M")).Summe.sum().round(2).to_csv(), end="")
EOF

#### pandas combine files sqlite
mkdir data; for m in 01 02 03; do { echo store,units,price; seq 1 300 | awk -v m=$m '{print "S" $1 % 3 "," $1 * m "," 30000 + $1}'; } | gzip > data/2024-$m.csv.gz; done
python3 - <<'EOF'
import sqlite3
from pathlib import Path
import pandas as pd
parts = [chunk.assign(month=p.name[:7]) for p in sorted(Path("data").glob("*.csv.gz")) for chunk in pd.read_csv(p, chunksize=128)]
df = pd.concat(parts, ignore_index=True)
print(len(parts), df.shape)
con = sqlite3.connect("sales.db")
df.to_sql("sales", con, index=False)
top = pd.read_sql_query("select store, sum(units * price) revenue from sales where month >= ? group by 1 order by 2 desc", con, params=["2024-02"])
con.close()
print(top.to_string(index=False))
EOF
sqlite3 sales.db 'select month, count(*), sum(units * price) from sales group by 1'

#### pandas excel chinese
python3 - <<'EOF'
import pandas as pd
df = pd.DataFrame({"姓名": ["张三", "李四", "王五"], "班级": ["一班", "二班", "一班"], "成绩": [88, 92, 75]})
with pd.ExcelWriter("成绩.xlsx") as w:
    df.to_excel(w, sheet_name="明细", index=False)
    df.groupby("班级")["成绩"].mean().to_excel(w, sheet_name="汇总")
for name, s in pd.read_excel("成绩.xlsx", sheet_name=None).items():
    print(name); print(s.to_csv(index=False), end="")
EOF

#### pandas long order ids
cat > orders.csv <<'EOF'
order_id,phone,zip,parent_id,cents
202403150000123457,19900000001,01234,,1999
202403150000123458,19900000002,00501,202403150000123457,250000
202403150000123458,19900000002,00501,202403150000123457,250000
202403160000000001,19900000001,90210,,75
EOF
python3 - <<'EOF'
import pandas as pd
df = pd.read_csv("orders.csv", dtype={"zip": str, "parent_id": "Int64"}).drop_duplicates("order_id")
print(df.order_id.dtype, df.phone.dtype, df.order_id.max(), df.order_id.nunique())
df["day"] = df.order_id // 10**10
df["phone"] = df.phone.astype(str).str.replace(r"(\d{3})\d{4}(\d{4})", r"\1****\2", regex=True)
print(df.to_csv(index=False), end="")
print(df.set_index("order_id").loc[202403150000123458, "cents"], df.parent_id.isin(df.order_id).sum())
print(df.order_id.astype(str).astype(int).tolist())
print(df[["order_id", "parent_id"]].to_json(orient="records"))
EOF

#### pandas messy xlsx
python3 - <<'EOF'
from datetime import datetime
from openpyxl import Workbook
wb = Workbook(); ws = wb.active; ws.title = "三月"
ws["A1"] = "2024年3月报销明细"; ws.merge_cells("A1:E1"); ws.append([])
for row in [["部门", "工号", "日期", "金额", "单号"], ["销售", "007", datetime(2024, 3, 2), 1200, 20240302000001], [None, "012", datetime(2024, 3, 9), "¥350.5", 20240309000002], [], ["研发", "105", "2024/3/15", " 88 ", 20240315000003], [None, "106", datetime(2024, 3, 20), "待定", 20240320000004]]:
    ws.append(row)
ws.merge_cells("A4:A5"); wb.create_sheet("说明"); wb.save("报销.xlsx")
EOF
python3 - <<'EOF'
import pandas as pd
print(pd.ExcelFile("报销.xlsx").sheet_names)
raw = pd.read_excel("报销.xlsx", header=None)
df = pd.read_excel("报销.xlsx", header=int(raw.index[raw[0] == "部门"][0]), dtype={"工号": str}).dropna(how="all")
df["部门"] = df["部门"].ffill(); df["单号"] = df["单号"].astype(int)
df["日期"] = pd.to_datetime(df["日期"], format="mixed").dt.date
df["金额"] = pd.to_numeric(df["金额"].astype(str).str.strip(" ¥"), errors="coerce")
print(df.to_csv(index=False), end="")
print(df.groupby("部门")["金额"].sum().to_dict())
EOF

#### pandas millisecond timestamps
printf '%s\n' '{"user":"a","ts":1710489600123}' '{"user":"b","ts":1710489660000}' '{"user":"a","ts":1710490200456}' '{"user":"a","ts":1710522000000}' '{"user":"b","ts":1710576000999}' > events.jsonl
python3 - <<'EOF'
import pandas as pd
df = pd.read_json("events.jsonl", lines=True).sort_values(["user", "ts"])
df["time"] = pd.to_datetime(df.ts, unit="ms", utc=True).dt.tz_convert("Asia/Shanghai")
df["gap_s"] = df.groupby("user").time.diff().dt.total_seconds()
df["session"] = (df.gap_s.isna() | (df.gap_s > 1800)).cumsum()
for r in df.itertuples():
    print(r.user, r.ts, r.time.isoformat(timespec="milliseconds"), r.gap_s, r.session)
print(df.groupby(df.time.dt.strftime("%m-%d")).size().to_dict())
back = (df.time - pd.Timestamp("1970-01-01", tz="UTC")) // pd.Timedelta("1ms")
print((back == df.ts).all(), df.ts.max() - df.ts.min(), df.ts.sum())
EOF

#### pandas mixed dates
printf 'ticket,opened,closed\nT1,2024-01-31,2024/02/05\nT2,"Feb 9, 2024",20240229\nT3,45352,2024-03-04 17:30\nT4,unknown,2024-12-31\n' > tickets.csv
python3 - <<'EOF'
import pandas as pd
df = pd.read_csv("tickets.csv", dtype=str)
def parse(col):
    serial = col.str.fullmatch(r"\d{5}")
    excel = pd.to_datetime(pd.to_numeric(col.where(serial)), unit="D", origin="1899-12-30")
    return pd.to_datetime(col.mask(serial), format="mixed", errors="coerce").fillna(excel)
df["opened"], df["closed"] = parse(df.opened), parse(df.closed)
df["days"] = (df.closed - df.opened).dt.days.astype("Int64")
df["due"] = df.opened + pd.offsets.BDay(3)
df["renew"] = df.opened + pd.DateOffset(months=1)
df["weekday"] = df.closed.dt.day_name()
df["week"] = df.closed.dt.isocalendar().week
df["quarter"] = df.closed.dt.to_period("Q").astype(str)
print(df.to_csv(index=False, date_format="%Y-%m-%d"), end="")
EOF

#### pandas nested json to markdown
cat > api.json <<'EOF'
[{"id": 7100000000001, "buyer": {"name": "小林", "city": "杭州"}, "tags": "new,vip", "items": [{"sku": "A-1", "qty": 2, "price": 9.5}, {"sku": "B-22", "qty": 1, "price": 120}]},
 {"id": 7100000000002, "buyer": {"name": "Robin", "city": "Easton"}, "tags": "vip", "items": [{"sku": "A-1", "qty": 5, "price": 9.5}]}]
EOF
python3 - <<'EOF'
import json
import pandas as pd
from tabulate import tabulate
orders = json.load(open("api.json", encoding="utf-8"))
items = pd.json_normalize(orders, "items", ["id", ["buyer", "name"]]).eval("total = qty * price")
print(items.to_json(orient="records", lines=True, force_ascii=False), end="")
print(items.groupby("sku", as_index=False)[["qty", "total"]].sum().to_markdown(index=False, floatfmt=".2f"))
tags = pd.json_normalize(orders).tags.str.split(",").explode().value_counts()
print(tabulate(tags.items(), headers=["tag", "orders"], tablefmt="grid"))
EOF

#### pandas pivot melt crosstab
printf 'region,product,quarter,amount\nEast,Tea,Q1,120\nEast,Tea,Q2,150\nEast,Jam,Q1,80\nWest,Tea,Q1,200\nWest,Jam,Q2,40\nWest,Jam,Q2,60\nNorth,Tea,Q2,90\n' > sales.csv
python3 - <<'EOF'
import pandas as pd
df = pd.read_csv("sales.csv")
p = df.pivot_table(index="region", columns="quarter", values="amount", aggfunc="sum", fill_value=0, margins=True, margins_name="Total")
print(p.to_string())
long = p.drop(index="Total", columns="Total").reset_index().melt("region", value_name="amount")
print(long.nlargest(3, "amount").to_csv(index=False), end="")
print(pd.crosstab(df.region, df["product"], normalize="index").round(2).to_csv(), end="")
print(df.groupby(["region", "product"]).amount.sum().unstack(fill_value=0).to_dict("index"))
EOF

#### pandas sums past int32
python3 - <<'EOF'
import numpy as np, pandas as pd
n = 20000
df = pd.DataFrame({"host": [f"web{i % 3}" for i in range(n)], "requests": np.arange(n), "size": np.full(n, 250_000)})
df["bytes"] = df.requests * df["size"]
print(df.dtypes.astype(str).tolist()[1:])
print(df.bytes.sum(), df["size"].sum(), df.bytes.cumsum().iloc[-1], df.bytes.max())
print(df.groupby("host").agg(n=("bytes", "size"), total=("bytes", "sum"), peak=("bytes", "max")).to_csv(), end="")
yuan = pd.Series([21_474_836.48, 99_999_999.99, 0.07])
fen = (yuan * 100).round().astype(int)
print(fen.tolist(), f"{fen.sum():,}")
print((df.host.value_counts().sort_index() * 1_000_000).tolist(), (df.index * 200_000)[-1])
EOF

#### pandas timeseries
python3 - <<'EOF'
import pandas as pd
s = pd.Series(range(1, 15), index=pd.date_range("2024-03-04", periods=14))
for d, v in s.resample("W").sum().items(): print(d.date(), v)
print(s.rolling(3).mean().dropna().head(3).tolist(), round(s.pct_change().iloc[-1], 4))
EOF

#### pdf make and read
python3 - <<'EOF'
from reportlab.pdfgen import canvas
from pypdf import PdfReader
c = canvas.Canvas("invoice.pdf")
for line in ("Invoice 1042", "Total due: 99.50"): c.drawString(72, 720, line); c.showPage()
c.save()
for page in PdfReader("invoice.pdf").pages: print(page.extract_text().strip())
EOF

#### pillow batch convert webp
mkdir in out; echo 'not an image' > in/broken.png
python3 - <<'EOF'
from pathlib import Path
from PIL import Image, ImageChops, UnidentifiedImageError
logo = Image.new("RGBA", (120, 80), (0, 0, 0, 0)); logo.paste((0, 128, 255, 255), (30, 20, 90, 60)); logo.save("in/logo.png")
Image.linear_gradient("L").save("in/scan.tiff", compression="tiff_lzw"); Image.new("CMYK", (64, 48), (0, 255, 255, 0)).save("in/print.jpg"); Image.new("RGB", (10, 10), "teal").save("in/old.bmp")
for p in sorted(Path("in").iterdir()):
    try:
        im = Image.open(p)
    except UnidentifiedImageError:
        print("skip", p.name); continue
    im.convert("RGBA" if "A" in im.mode else "RGB").save(f"out/{p.stem}.webp", quality=80)
    w = Image.open(f"out/{p.stem}.webp"); print(p.name, im.format, im.mode, "->", w.format, w.mode, w.size)
flat = Image.alpha_composite(Image.new("RGBA", logo.size, "white"), logo).convert("RGB"); flat.save("out/flat.webp", lossless=True)
print(logo.getbbox(), flat.getpixel((0, 0)), ImageChops.difference(flat, Image.open("out/flat.webp")).getbbox())
logo.resize((64, 64), Image.LANCZOS).save("out/favicon.ico", sizes=[(16, 16), (32, 32)]); print(sorted(Image.open("out/favicon.ico").info["sizes"]))
EOF

#### pillow resize
python3 - <<'EOF'
from PIL import Image, ImageDraw
im = Image.new("RGB", (800, 600), "white"); ImageDraw.Draw(im).rectangle([200, 150, 600, 450], fill="red"); im.save("photo.jpg", quality=90)
im = Image.open("photo.jpg"); im.thumbnail((200, 200)); im.save("thumb.png")
t = Image.open("thumb.png"); print(t.format, t.size, t.getpixel((100, 75))[0] > 240)
EOF

#### pptx chart table notes
python3 - <<'EOF'
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches, Pt
prs = Presentation(); prs.slide_width = Inches(13.333); Image.new("RGB", (200, 100), "navy").save("logo.png")
s = prs.slides.add_slide(prs.slide_layouts[5]); s.shapes.title.text = "销售回顾"; s.shapes.title.text_frame.paragraphs[0].font.size = Pt(32)
data = CategoryChartData(); data.categories = ["Q1", "Q2"]; data.add_series("2024", (19.2, 21.4))
s.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Inches(1), Inches(2), Inches(6), Inches(4), data)
t = s.shapes.add_table(1, 2, Inches(8), Inches(2), Inches(4), Inches(1)).table; t.cell(0, 0).text = "Total"; t.cell(0, 1).text = "40.6"
s.shapes.add_picture("logo.png", Inches(11), 0, width=Inches(2)); s.notes_slide.notes_text_frame.text = "Mention the new store"
prs.save("review.pptx")
s = Presentation("review.pptx").slides[0]
for x in s.shapes:
    if x.has_chart: print("chart", list(x.chart.plots[0].categories), x.chart.series[0].values)
    elif x.has_table: print("table", [c.text for c in x.table.iter_cells()])
    elif x.has_text_frame: print("text", x.text_frame.text)
    else: print("picture", x.image.size, x.height.inches)
print(s.notes_slide.notes_text_frame.text)
EOF

#### qr code
python3 - <<'EOF'
import qrcode
img = qrcode.make("https://example.com/menu"); img.save("qr.png")
EOF
file qr.png | cut -d, -f1,2

#### reportlab chinese invoice
python3 - <<'EOF'
from PIL import Image as PILImage
from pypdf import PdfReader
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import Image, Paragraph, SimpleDocTemplate, Table
pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light")); PILImage.new("RGB", (80, 40), "teal").save("logo.png")
rows = [["品名", "金额"]] + [[f"商品{i}", f"{i * 12.5:.2f}"] for i in range(1, 51)]
table = Table(rows, rowHeights=20, repeatRows=1, style=[("FONTNAME", (0, 0), (-1, -1), "STSong-Light"), ("GRID", (0, 0), (-1, -1), 0.5, colors.grey)])
footer = lambda c, doc: c.drawString(280, 30, f"Page {doc.page}")
story = [Image("logo.png", 80, 40), Paragraph("销售清单", ParagraphStyle("t", fontName="STSong-Light", fontSize=18, leading=30)), table]
SimpleDocTemplate("清单.pdf", pagesize=A4, title="销售清单").build(story, onFirstPage=footer, onLaterPages=footer)
r = PdfReader("清单.pdf"); print(r.metadata.title, len(r.pages), [i.image.size for i in r.pages[0].images])
for page in r.pages:
    words = page.extract_text().split(); print(words[:5], words[-2:])
EOF

#### seaborn correlation heatmap
python3 - <<'EOF' 2>/dev/null
import matplotlib.pyplot as plt, pandas as pd, seaborn as sns
from PIL import Image, ImageStat
sns.set_theme(style="white", font="SimHei", rc={"axes.unicode_minus": False})
df = pd.DataFrame({"广告": [10, 20, 30, 40, 50, 60], "销量": [25, 41, 70, 78, 110, 118], "价格": [9, 8, 8.5, 7, 7.2, 6]})
plt.figure(figsize=(5, 4))
ax = sns.heatmap(df.corr(), annot=True, fmt=".2f", cmap="coolwarm", vmin=-1, vmax=1)
ax.set_title("相关系数"); plt.tight_layout(); plt.savefig("corr.png", dpi=100)
print([t.get_text() for t in ax.texts], [t.get_text() for t in ax.get_xticklabels()])
im = Image.open("corr.png"); print(im.size, ImageStat.Stat(im.convert("L")).mean[0] < 220)
EOF

#### sympy homework
python3 - <<'EOF'
import sympy as sp
x, y, n = sp.symbols("x y n"); f = sp.Function("f")
print(sp.solve([2*x + 3*y - 7, x - y - sp.Rational(1, 2)], [x, y]))
print(sp.diff(x**2 * sp.sin(x), x), "|", sp.limit((1 + 1/n)**n, n, sp.oo), "|", sp.series(sp.cos(x), x, 0, 6))
print(sp.apart(1 / (x**2 - 1)), "|", sp.summation(1 / n**2, (n, 1, sp.oo)), "|", sp.latex(sp.sqrt(x) / 2))
print(sp.dsolve(f(x).diff(x) - 2*f(x), ics={f(0): 3}), sorted(sp.Matrix([[2, 1], [1, 2]]).eigenvals()))
print(sp.factorint(600851475143), sp.isprime(2**61 - 1), sp.pi.evalf(30))
EOF

#### sympy solve
python3 - <<'EOF'
import sympy as sp
x = sp.symbols("x")
print(sp.solve(x**2 - 5*x + 6, x), sp.integrate(x * sp.exp(x), (x, 0, 1)), sp.factor(x**3 - 1))
EOF

#### yaml jinja render config
cat > sites.yml <<'EOF'
defaults: &d {port: 80, tls: no, since: 2024-03-01}
sites:
  - {<<: *d, name: 商店, hosts: [shop.test, www.shop.test], port: 443, tls: yes}
  - {<<: *d, name: "R&D <docs>", hosts: [docs.test]}
EOF
mkdir templates; echo '<title>{% block title %}{% endblock %}</title>{% block body %}{% endblock %}' > templates/base.html
echo '{% extends "base.html" %}{% block title %}{{ sites|length }} sites{% endblock %}{% block body %}{% for s in sites %}<p>{{ loop.index }}. {{ s.name }} ({{ s.since.year }})</p>{% endfor %}{% endblock %}' > templates/index.html
printf '%s\n' '{% for s in sites|sort(attribute="port") %}' 'server { listen {{ s.port }}{{ " ssl" if s.tls else "" }}; server_name {{ s.hosts|join(" ") }}; }' '{% endfor %}' > templates/nginx.conf
python3 - <<'EOF'
import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined, UndefinedError, select_autoescape
conf = yaml.safe_load(open("sites.yml", encoding="utf-8"))
env = Environment(loader=FileSystemLoader("templates"), autoescape=select_autoescape(), trim_blocks=True, undefined=StrictUndefined)
for name in ("nginx.conf", "index.html"): print(env.get_template(name).render(conf).strip())
try: env.from_string("{{ owner }}").render(conf)
except UndefinedError as e: print(e)
print(yaml.safe_dump_all(conf["sites"], allow_unicode=True), end="")
try: yaml.safe_load("a: 1\n b: 2\n")
except yaml.YAMLError as e: print("bad YAML at line", e.problem_mark.line + 1)
EOF
