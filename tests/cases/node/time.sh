#### dates in the zone of TZ
cat > a.js <<'E'
const d = new Date('2024-03-10T06:30:00Z');
console.log(String(d), d.getHours(), d.getDay(), d.getTimezoneOffset(), d.toDateString(), d.toLocaleString(), d.toUTCString());
console.log(new Date(2024, 2, 10, 2, 30), new Date(2024, 10, 3, 1, 30), new Date(2024, 1, 0), new Date('2024-07-01T12:00'), new Date('2024-07-01'));
d.setDate(d.getDate() + 1); d.setHours(0, 0, 0, 0); d.setMonth(11); console.log(d, d - new Date(d), JSON.stringify(d), d instanceof Date, d.constructor === Date);
class Day extends Date { get iso() { return this.toISOString().slice(0, 10); } } console.log(new Day(0).iso, Intl.DateTimeFormat().resolvedOptions().timeZone);
E
for tz in UTC Asia/Shanghai America/New_York Europe/Berlin; do TZ=$tz node a.js; done
node -e 'process.env.TZ = "Asia/Tokyo"; console.log(new Date(0).getHours())'

#### reading dates
cat > a.js <<'E'
for (const s of ['2024-01-15 10:30:00', '2024/1/5', '1/5/2024 3:04 PM', 'March 7, 2024', '7 Mar 2024 10:00 GMT+0200', 'Tue, 05 Mar 2024 14:07:09 GMT', 'Tue Mar 05 2024 14:07:09 GMT+0800 (China Standard Time)', 'Tue Mar 5 14:07:09 2024', '2024-01-15T10:30:00.123456+05:30', '2024-01-15 10:30:00Z', '2024-01-15 10:30 +08:00', '2024-02-30', '2024-13-01', '2024-1-5', '2024', '2024-06', '31/12/2024', '10/Oct/2023 13:55:36 -0700', 'Jan 2024', 'Dec 25, 95 1:00 EST', '2024年1月5日', 'soon', '', '20240115', '2024-01-15T25:00', '12:30']) console.log(JSON.stringify(s), new Date(s));
E
TZ=Asia/Shanghai node a.js

#### formatting dates
cat > a.js <<'E'
const d = new Date('2024-03-05T16:07:09.045Z');
const sets = [{}, { dateStyle: 'full' }, { dateStyle: 'medium', timeStyle: 'short' }, { dateStyle: 'long', timeStyle: 'long' }, { weekday: 'long' }, { month: 'short' }, { year: 'numeric', month: 'long' }, { weekday: 'short', month: 'short', day: 'numeric' }, { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric' }, { year: 'numeric', month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit', second: '2-digit', hour12: false }, { hour: 'numeric', minute: '2-digit', timeZoneName: 'short' }, { month: 'long', day: 'numeric', hour: 'numeric' }, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' }];
for (const l of ['en-US', 'zh-CN', 'en-GB', 'de-DE', 'ja-JP']) { console.log(d.toLocaleDateString(l), d.toLocaleTimeString(l)); console.log(sets.map((o) => d.toLocaleString(l, { ...o, timeZone: 'Asia/Shanghai' })).join(' | ')); }
console.log(d.toLocaleString('sv-SE'), d.toLocaleDateString('en-CA'), d.toLocaleString('default', { month: 'long' }), d.toLocaleTimeString('en-US', { timeZone: 'America/Los_Angeles', timeZoneName: 'long' }));
console.log(new Intl.DateTimeFormat('en-US', { timeZone: 'UTC', month: '2-digit', day: '2-digit' }).formatToParts(d));
try { d.toLocaleString('en-US', { timeZone: 'Mars/Base' }); } catch (e) { console.log(e.name, e.message); }
E
node a.js

#### formatting numbers
cat > a.js <<'E'
const sets = [{}, { minimumFractionDigits: 2, maximumFractionDigits: 2 }, { maximumFractionDigits: 0 }, { style: 'percent', minimumFractionDigits: 1 }, { style: 'currency', currency: 'USD' }, { style: 'currency', currency: 'CNY' }, { style: 'currency', currency: 'JPY', currencySign: 'accounting' }, { style: 'currency', currency: 'CHF' }, { notation: 'compact' }, { notation: 'compact', compactDisplay: 'long', maximumFractionDigits: 1 }, { maximumSignificantDigits: 3, signDisplay: 'always' }, { style: 'unit', unit: 'megabyte' }, { minimumIntegerDigits: 2, useGrouping: false }, { notation: 'scientific' }];
for (const l of ['en-US', 'zh-CN', 'de-DE', 'fr-FR']) for (const n of [0, 1.005, -1234.5, 0.00456, 999999, 123456789.987]) console.log(sets.map((o) => n.toLocaleString(l, o)).join(' | '));
console.log((1234567n).toLocaleString(), NaN.toLocaleString(), [1000, 2000.5].toLocaleString(), [1e21, 5].map(new Intl.NumberFormat().format));
E
node a.js

#### sorting and phrases
cat > a.js <<'E'
const words = ['zebra', 'Apple', 'apple', 'Éclair', 'eclair', '_x', 'a b', 'ab', 'file10', 'file2', 'File1', '10', '9', 'Zoë', 'straße', 'strasse', 'a-c'];
console.log(words.toSorted((a, b) => a.localeCompare(b)).join(), words.toSorted(new Intl.Collator('en', { numeric: true, sensitivity: 'base' }).compare).join());
console.log(['张三', '李四', '王五', '阿宝', 'Bob', '陈七', '赵六'].sort((a, b) => a.localeCompare(b, 'zh-CN')).join(), ['张', '李', '王'].sort((a, b) => a.localeCompare(b)).join(), ['ö', 'z', 'a'].sort(new Intl.Collator('sv').compare));
for (const l of ['en', 'zh-CN']) { const r = new Intl.RelativeTimeFormat(l, { numeric: 'auto' }); console.log(r.format(-1, 'day'), r.format(3, 'hours'), r.format(-1, 'minute'), new Intl.ListFormat(l).format(['a', 'b', 'c']), new Intl.ListFormat(l, { type: 'disjunction' }).format(['a', 'b'])); }
console.log([1, 2, 3, 11, 22].map((n) => new Intl.PluralRules('en', { type: 'ordinal' }).select(n)), new Intl.PluralRules('en').select(1), [...new Intl.Segmenter().segment('é👨‍👩‍👧🇨🇳')].length);
E
node a.js
