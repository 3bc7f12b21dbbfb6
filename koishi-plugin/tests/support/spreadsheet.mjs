import { createSandbox } from "sunaba";

const OFFICE = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const RELATIONS = `${OFFICE}/officeDocument/2006/relationships`;
const SHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml";

const relation = (type, target) =>
  `<Relationships xmlns="${OFFICE}/package/2006/relationships">
    <Relationship Id="rId1" Type="${RELATIONS}/${type}" Target="${target}"/></Relationships>`;

const cell = (value) =>
  typeof value === "number" ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;

/** The bytes of an xlsx file with one sheet. */
export async function spreadsheet(rows) {
  const data = rows.map((row, index) => `<row r="${index + 1}">${row.map(cell).join("")}</row>`).join("");
  const box = await createSandbox({
    files: {
      "[Content_Types].xml": `<Types xmlns="${OFFICE}/package/2006/content-types">
        <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
        <Override PartName="/xl/workbook.xml" ContentType="${SHEET}.sheet.main+xml"/>
        <Override PartName="/xl/worksheets/sheet1.xml" ContentType="${SHEET}.worksheet+xml"/></Types>`,
      "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
      "xl/_rels/workbook.xml.rels": relation("worksheet", "worksheets/sheet1.xml"),
      "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}">
        <sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
      "xl/worksheets/sheet1.xml": `<worksheet ${MAIN}><sheetData>${data}</sheetData></worksheet>`,
    },
  });
  await box.exec("zip -qrD /tmp/book.zip .");
  return box.fs.readFile("/tmp/book.zip").finally(() => box.close());
}
