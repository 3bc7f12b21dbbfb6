# yq's builtins that are missing from jq or differ from it. jq's own are called jq::name here.

def select(test): jq::select(any(test; .));
def filter(test): _keep_layout(map(select(test)));
def any_c(test): any(test);
def all_c(test): all(test);
def with(targets; update): targets |= update;
def keys: if _is_container then keys_unsorted else error("cannot get keys of \(tag), keys only works for maps and arrays") end;
def length: if _is_container or . == null then jq::length else _text | jq::length end;
def has($key): if kind == "map" then jq::has($key | tostring) else kind == "seq" and ($key | jq::type) == "number" and jq::has($key) end;
def kind: {array: "seq", object: "map"}[jq::type] // "scalar";
def root: until(path == []; parent);
def parent($count): if $count > 0 then parent | parent($count - 1) end;
def parents: [parent | recurse(parent)];
def first: if kind == "map" then jq::first(keys[]) else jq::first(.[]) end;
def first(test): jq::first(.[] | select(test));

def _keep_layout(rebuild): . as $old | rebuild | _with_layout_of($old);
def _as_entries(rebuild): _keep_layout(if kind == "map" then to_entries | rebuild | from_entries else error("node at path [\(path | join("."))] is not a map or an array") end);
def from_entries: map(.key |= tostring) | jq::from_entries;
def with_entries(update): _keep_layout(to_entries | map(update) | from_entries);
def sort_by(key): if kind == "seq" then _keep_layout(_sort_by(map([key]))) else _as_entries(_sort_by(map([.value | key]))) end;
def sort: sort_by(.);
def reverse: _keep_layout(jq::reverse);
def sort_keys(targets): targets |= if kind == "map" then _as_entries(sort_by(.key)) end;
def sortKeys(targets): sort_keys(targets);
def group_by(key): _groups_in_order(map([key]));
def unique_by(key): _keep_layout(group_by(key) | map(.[0]));
def unique: unique_by(.);
def pick(keys):
  if try any(path(keys); true) catch false then jq::pick(keys)
  elif kind == "seq" then _keep_layout([keys[] as $key | select(has($key)) | .[$key]])
  else _keep_layout([keys[] as $key | select(has($key)) | {key: $key, value: .[$key]}] | from_entries) end;
def omit($keys): del($keys[] as $key | select(has($key)) | .[$key]);
def array_to_map: to_entries | map(select(.value != null)) | from_entries;
def pivot:
  if all(kind == "seq") then transpose
  else . as $rows | reduce (.[] | keys[]) as $key ({}; .[$key] //= ($rows | map(.[$key]))) end;
def del(targets): delpaths([path(targets)]) | _follow_anchors;
def explode(targets): _explode(targets | ..);

def to_string: if _is_container then _encode("yaml"; 2) | rtrimstr("\n") else _text end;
def tostring: to_string;
def to_number: tonumber;
def ascii_upcase: upcase;
def ascii_downcase: downcase;
def match($pattern; $flags): jq::match($pattern; $flags) | {string, offset, length, captures: [.captures[] | {string, offset, length} + if .name then {name} else {} end]};
def match($pattern): match($pattern; null);
def sub($pattern; replacement):
  if tag != "!!str" then error("cannot substitute with \(tag), can only substitute strings") end
  | (replacement | tostring) as $template | _substitute($pattern; $template);
def split($separator): jq::select(. != null) | jq::split($separator);

def to_json($indent): _encode("json"; $indent) | if $indent == 0 then rtrimstr("\n") end;
def to_json: to_json(2);
def tojson: to_json;
def to_yaml($indent): _encode("yaml"; $indent);
def to_yaml: to_yaml(2);
def to_xml($indent): _encode("xml"; $indent);
def to_xml: to_xml(2);
def to_props: _encode("props"; 2);
def to_csv: _encode("csv"; 2) | rtrimstr("\n");
def to_tsv: _encode("tsv"; 2) | rtrimstr("\n");
def from_yaml: _decode("yaml");
def from_json: _decode("yaml");
def from_xml: _decode("xml");
def from_props: _decode("props");
def from_csv: _decode("csv");
def from_tsv: _decode("tsv");
def format($name):
  if $name == "text" then to_string
  elif $name == "json" then to_json(0)
  elif $name == "xml" then to_xml(0)
  elif $name == "csv" or $name == "tsv" then _encode($name; 2) | rtrimstr("\n")
  elif $name == "yaml" or $name == "props" then _encode($name; 2)
  elif $name | IN("yamld", "jsond", "xmld", "propsd", "csvd", "tsvd") then _decode($name[:-1])
  elif $name == "uri" then jq::format($name) | gsub("%20"; "+")
  elif $name == "urid" then gsub("\\+"; " ") | jq::format($name)
  elif $name == "base64d" then gsub("\\s"; "") | jq::format($name)
  elif $name == "sh" and tag == "!!str" and test("^[\\w@%+=:,./-]+\\z") then .
  else jq::format($name) end;

def load_str($file): $file | _read_file;
def load($file): load_str($file) | from_yaml;
def load_xml($file): load_str($file) | from_xml;
def load_props($file): load_str($file) | from_props;
def load_base64($file): load_str($file) | @base64d;
def strenv($name): $ENV[$name] // "";
def env($name): $ENV[$name] // error("value for env variable '\($name)' not provided in env()") | from_yaml;
def envsubst: envsubst("");
def envsubst($options):
  gsub("\\$(?:(?<bare>[A-Za-z_]\\w*)|\\{(?<name>\\w+)(?:(?<operator>:?[-=+])(?<word>[^}]*))?\\}|(?<dollar>\\$))";
    (.bare // .name // "") as $name | $ENV[$name] as $value | (.operator // "") as $operator
    | ($value != null and ($value != "" or $operator[:1] != ":")) as $isSet
    | if .dollar then "$"
      elif $operator[-1:] == "+" then if $isSet then .word else "" end
      elif $operator != "" and ($isSet | not) then .word
      elif $value == null and ($options | contains("nu")) then error("variable ${\($name)} not set")
      elif $value == "" and ($options | contains("ne")) then error("variable ${\($name)} set but empty")
      else $value end);

def now: jq::now | floor | from_unix;
def from_unix: strflocaltime("%Y-%m-%dT%H:%M:%S%:z") | sub("\\+00:00$"; "Z");
def di: document_index;
def documentIndex: document_index;
def fi: file_index;
def fileIndex: file_index;
def splitDoc: split_doc;
def _documents: _position as $before | (range(_document_count) | _document), ($before | _document | empty);
