# Builtins that only combine others. Each is compiled when a program first names it.

def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(_is_container);
def scalars: select(_is_container | not);
def finites: select(isfinite);
def normals: select(isnormal);

def range($end): range(0; $end);
def range($start; $end): _range($start; $end; 1);
def range($start; $end; $step): _range($start; $end; $step);
def limit($count; source):
  if $count > 0 then _limit($count; source)
  elif $count == 0 then empty
  else error("limit doesn't support negative count") end;
def skip($count; source):
  if $count >= 0 then foreach source as $item (0; . + 1; select(. > $count) | $item)
  else error("skip doesn't support negative count") end;
def nth($position): .[$position];
def nth($position; source):
  if $position >= 0 then first(skip($position; source)) else error("nth doesn't support negative indices") end;
def repeat(step): step, repeat(step);
def recurse(step): ., (step | recurse(step));
def recurse(step; keep): recurse(step | select(keep));
def while(keep; step): select(keep) | ., (step | while(keep; step));
def until(done; step): if done then . else step | until(done; step) end;

def isempty(source): first((source | false), true);
def any(source; test): first((source | select(test) | true), false);
def all(source; test): first((source | select(test | not) | false), true);
def any(test): any(.[]; test);
def all(test): all(.[]; test);
def any: any(.);
def all: all(.);
def IN(source): . as $wanted | any(source; . == $wanted);
def IN(wanted; source): any(wanted == source; .);
def in($container): . as $key | $container | has($key);
def inside($whole): . as $part | $whole | contains($part);

def add(source): reduce source as $item (null; . + $item);
def del(targets): delpaths([path(targets)]);
def pick(targets): reduce (path(targets) as $path | [$path, getpath($path)]) as [$path, $value] (null; setpath($path; $value));
def paths: path(.[]? | ..);
def paths(keep): path(.. | select(keep)) | select(length > 0);
def map_values(update): .[] |= update;
def with_entries(update): to_entries | map(update) | from_entries;
def walk(update):
  if type == "array" then map(walk(update)) elif type == "object" then .[] |= walk(update) end | update;

def sort_by(key): _sort_by(map([key]));
def group_by(key): _group_by(map([key]));
def unique_by(key): _unique_by(map([key]));
def min_by(key): _min_by(map([key]));
def max_by(key): _max_by(map([key]));
def indices($part):
  if type == "string" and ($part | type) == "string" then _strindices($part)
  elif type == "array" and ($part | type) != "array" then .[[$part]]
  else .[$part] end;
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def combinations:
  def after($chosen): if length > 0 then .[0][] as $item | .[1:] | after($chosen + [$item]) else $chosen end;
  after([]);
def combinations(count): [range(count) as $_ | .] | combinations;
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def JOIN($index; rows; key): rows | [., $index[key]];
def JOIN($index; rows; key; combine): JOIN($index; rows; key) | combine;
def JOIN($index; key): [JOIN($index; .[]; key)];

def tostream:
  def events($path):
    if _is_container and length > 0
    then keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    else [$path, .] end;
  events([]);
def fromstream(events):
  foreach events as $event ([null, false];
    if .[1] then [null, false] end
    | if $event | length == 2
      then setpath([0] + $event[0]; $event[1]) | .[1] = ($event[0] == [])
      else .[1] = ($event[0] | length == 1) end;
    select(.[1])[0]);
def truncate_stream(events): . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];

def match(pattern; flags): _match(pattern; flags)[];
def match(pattern): _match_one(pattern)[];
def capture(pattern; flags): _capture(pattern; flags)[];
def capture(pattern): _capture_one(pattern)[];
def scan($pattern; $flags): _scan($pattern; "g" + $flags)[];
def scan($pattern): scan($pattern; null);
def split($pattern; $flags): _gaps($pattern; "g" + $flags);
def splits($pattern; $flags): split($pattern; $flags)[];
def splits($pattern): splits($pattern; null);
def sub($pattern; replacement; $flags):
  _cut($pattern; $flags) as [$gaps, $captures] | _splice($gaps; $captures | map([replacement]))[];
def sub($pattern; replacement): sub($pattern; replacement; null);
def gsub($pattern; replacement; $flags): sub($pattern; replacement; $flags + "g");
def gsub($pattern; replacement): sub($pattern; replacement; "g");
def trimstr($affix): ltrimstr($affix) | rtrimstr($affix);

def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def todate: todateiso8601;
def fromdate: fromdateiso8601;

def debug(messages): (messages | debug | empty), .;
def halt_error: halt_error(5);
