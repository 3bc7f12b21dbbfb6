// Every request here goes to a loopback server of this file. Address rules are tested in crates/net, without sockets.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { output, sandbox } from "./support/fixtures.mjs";

const FILE = "0123456789";

async function serve(t) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://server.test");
    seen.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: String(await buffer(request)),
    });
    const from = Number(/\d+/.exec(request.headers.range)?.[0] ?? 0);
    const tries = seen.filter(({ url }) => url === request.url).length;
    response.sendDate = false;
    if (pathname === "/to")
      response
        .writeHead(Number(searchParams.get("status") ?? 302), { location: searchParams.get("url") ?? "/to" })
        .end();
    else if (pathname === "/missing") response.writeHead(404).end("nothing");
    else if (pathname === "/flaky" && tries < 3) response.writeHead(503, { "retry-after": 0 }).end();
    else if (pathname === "/gzip") response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(FILE));
    else if (pathname === "/login") response.writeHead(302, { "set-cookie": "id=7; Path=/", location: "/file" }).end();
    else if (pathname === "/named")
      response.writeHead(200, { "content-disposition": 'attachment; filename="../x.txt"' }).end(FILE);
    else if (pathname === "/endless") response.write("first\n");
    else if (pathname === "/cut" && !from)
      response.writeHead(200, { "content-length": 10 }).write(FILE.slice(0, 4), () => response.destroy());
    else response.writeHead(from ? 206 : 200, { "content-type": "text/plain" }).end(FILE.slice(from));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { seen, url: `http://127.0.0.1:${server.address().port}` };
}

async function connected(t, network) {
  const { seen, url } = await serve(t);
  const box = await sandbox(t, { network: { allow: [url], ...network?.(url) }, env: { U: url } });
  return { seen, url, run: (script, options) => output(box, script, options) };
}

describe("the loopback", () => {
  /** Answers one request on a port, in the background, and keeps the request in the file `asked`. */
  const answering = (port, head = "200 OK") => `
    printf 'HTTP/1.1 ${head}\\r\\nContent-Length: 7\\r\\n\\r\\ninside\\n' > reply; mkfifo "gate${port}"
    { read -r < gate${port}; cat reply; } | nc -l ${port} | { sed -un '/^\\r$/q; s/\\r//p' > asked; echo > gate${port}; cat >/dev/null; } &`;
  const patiently = "curl -s --retry 50 --retry-connrefused --retry-delay 1";

  it("joins commands with the network off", async (t) => {
    const script = `${answering(8000, "200 Fine")}\n${patiently} -i 'http://a:b@localhost:8000/x?y'; wait; sed '/^User-Agent/d' asked`;
    assert.equal(
      await output(await sandbox(t), script),
      "HTTP/1.1 200 Fine\r\nContent-Length: 7\r\n\r\ninside\nGET /x?y HTTP/1.1\nHost: localhost:8000\nAccept: */*\nAuthorization: Basic YTpi\n",
    );
  });

  it("carries a stream larger than its buffers, and frees the port afterwards", async (t) => {
    const script = `nc -l 9000 | wc -c &
      until { exec 3<>/dev/tcp/127.0.0.1/9000; } 2>/dev/null; do sleep 0.01; done
      head -c 3000000 /dev/zero >&3; exec 3>&-; wait; nc -z localhost 9000; echo $?`;
    assert.equal(await output(await sandbox(t), script), "3000000\n1\n");
  });

  it("belongs to one sandbox", async (t) => {
    const [one, other] = [await sandbox(t), await sandbox(t)];
    await one.jobs.start("nc -lk 8000");
    const taken = await output(one, "until nc -z localhost 8000; do sleep 0.01; done; nc -l 8000");
    assert.equal(taken, "nc: Address already in use\n");
    assert.equal(await output(other, "nc -z localhost 8000; echo $?"), "1\n");
  });

  it("wins over an allowed origin with the same port, and gets no injected headers", async (t) => {
    const { run, seen, url } = await connected(t, (url) => ({ headers: { [url]: { "X-Key": "secret" } } }));
    const { port } = new URL(url);
    const listening = `nc -lk ${port} > asked & until nc -z localhost ${port}; do sleep 0.01; done`;
    const asked = await run(
      `${listening}; curl -s $U & until grep -q Accept asked; do sleep 0.01; done; kill $(jobs -p); cat asked`,
    );
    assert.match(asked, /^GET \/ HTTP/);
    assert.doesNotMatch(asked, /secret/);
    assert.deepEqual(seen, []);
  });
});

describe("the network policy", () => {
  it("is off by default", async (t) => {
    const { url, seen } = await serve(t);
    const said = await output(await sandbox(t), `curl -sS http://example.invalid; curl -sS ${url}`);
    assert.match(said, /network is switched off.*\n.*Connection refused\n$/);
    assert.deepEqual(seen, []);
  });

  it("refuses loopback unless it is listed, also by name and on a redirect", async (t) => {
    const other = await serve(t);
    const { run } = await connected(t, (url) => ({ allow: [url, "public"] }));
    for (const target of [other.url, other.url.replace("127.0.0.1", "localhost"), `$U/to?url=${other.url}`]) {
      assert.match(
        await run(`curl -sSL "${target}"; echo $?; wget -q "${target}"; echo $?`),
        /refused by the sandbox's network policy.*\n7\n4\n$/,
      );
    }
    assert.deepEqual(other.seen, []);
  });

  it("limits paths and methods", async (t) => {
    const { run, seen } = await connected(t, (url) => ({ allow: [`${url}/api/`], methods: ["get"] }));
    assert.equal(
      await run("for a in $U/api/x $U/x $U/api/../x '-d1 '$U/api/x; do curl -so /dev/null $a; echo $?; done"),
      "0\n7\n7\n7\n",
    );
    assert.equal(seen.length, 1);
  });

  it("adds headers that scripts do not see, and that do not follow a redirect", async (t) => {
    const other = await serve(t);
    const { run, seen } = await connected(t, (url) => ({
      allow: [url, other.url],
      headers: { [url]: { "X-Key": "s3cret" } },
    }));
    assert.doesNotMatch(
      await run(`curl -vL -H 'X-Key: mine' -u a:b -w '%{json}' "$U/to?url=${other.url}"; env`),
      /s3cret/,
    );
    assert.deepEqual([seen[0].headers["x-key"], seen[0].headers.authorization], ["s3cret", "Basic YTpi"]);
    assert.deepEqual([other.seen[0].headers["x-key"], other.seen[0].headers.authorization], ["mine", undefined]);
  });

  it("goes through the operator's proxy", async (t) => {
    const proxy = await serve(t);
    const { run, seen, url } = await connected(t, () => ({ proxy: proxy.url }));
    assert.equal(await run("curl $U/file"), FILE);
    assert.deepEqual([proxy.seen[0].url, seen], [`${url}/file`, []]);
  });
});

describe("curl", () => {
  it("sends methods, data, JSON and uploads", async (t) => {
    const { run, seen } = await connected(t);
    await run(`printf 'x\\ny\\n' > f; curl -d a=1 -d @f --data-urlencode 'q=砂 &' $U; curl -X PATCH --json @f $U
      curl -T f $U/dir/; curl -G -d a=1 "$U/?z"; echo in | curl --data-binary @- -H 'Content-Length: 1' $U`);
    assert.deepEqual(
      seen.map(({ method, url, headers, body }) => [method, url, headers["content-type"], body]),
      [
        ["POST", "/", "application/x-www-form-urlencoded", "a=1&xy&q=%E7%A0%82+%26"],
        ["PATCH", "/", "application/json", "x\ny\n"],
        ["PUT", "/dir/f", undefined, "x\ny\n"],
        ["GET", "/?z&a=1", undefined, ""],
        ["POST", "/", "application/x-www-form-urlencoded", "in\n"],
      ],
    );
  });

  it("sends forms that a real parser reads", async (t) => {
    const { run, seen } = await connected(t);
    await run("seq 30000 > n.txt; curl -F a=1 -F 'f=@n.txt;filename=m.txt' --form-string b=@x $U");
    const form = await new Response(seen[0].body, { headers: seen[0].headers }).formData();
    assert.deepEqual(
      [form.get("a"), form.get("b"), form.get("f").name, form.get("f").type, form.get("f").size],
      ["1", "@x", "m.txt", "text/plain", 168894],
    );
  });

  it("follows redirects, keeping a POST only for 307", async (t) => {
    const { run, seen, url } = await connected(t);
    assert.equal(
      await run("curl -Lso /dev/null -d x -w '%{http_code} %{num_redirects} %{url_effective}' $U/to?url=/a"),
      `200 1 ${url}/a`,
    );
    await run('curl -L -d x "$U/to?url=/b&status=307"');
    assert.deepEqual([seen[1].method, seen[3].method, seen[3].body], ["GET", "POST", "x"]);
  });

  it("has curl's exit codes", async (t) => {
    const { run } = await connected(t);
    const calls = [
      "$U/missing",
      "-f $U/missing",
      "--fail-with-body $U/missing",
      "-L $U/to",
      "-m .2 $U/endless",
      "$U/cut",
      "-o no/f $U",
      "-d @no $U",
      "file:///etc/passwd",
      "--nope",
    ];
    const script = calls.map((call) => `curl -s ${call} >/dev/null 2>&1; echo -n "$? "`).join("\n");
    assert.equal(await run(script), "0 22 22 47 28 18 23 26 1 2 ");
  });

  it("streams, retries, resumes, unpacks and keeps cookies", async (t) => {
    const { run, seen } = await connected(t);
    assert.equal(await run("read line < <(curl $U/endless & wait); echo $line; pkill curl"), "first\n");
    assert.equal(await run("curl -sf --retry 2 $U/flaky; curl --compressed $U/gzip"), FILE + FILE);
    assert.equal(
      await run("echo -n 0123 > file; curl -C - -O $U/file; curl -OJ $U/named; cat file x.txt"),
      FILE + FILE,
    );
    assert.match(
      await run("curl -sLI -c jar $U/login; curl -b jar $U/again"),
      /^HTTP\/1.1 302 Found\r\n.*Content-Type: text\/plain\r\n/s,
    );
    assert.deepEqual(
      seen.slice(-2).map(({ headers }) => headers.cookie),
      ["id=7", "id=7"],
    );
  });
});

describe("wget", () => {
  it("names files as wget does", async (t) => {
    const { run } = await connected(t);
    const script =
      "wget -q $U/a%20b $U/a%20b $U; wget -qnc $U; wget -qP d --content-disposition $U/named; wget -qO- $U; echo; find -type f";
    assert.equal(await run(script), `${FILE}\n./a b\n./a b.1\n./d/x.txt\n./index.html\n`);
  });

  it("resumes a broken transfer, and fails on an error page", async (t) => {
    const { run } = await connected(t);
    assert.equal(
      await run("wget -q --waitretry=0 $U/cut; cat cut; wget -q $U/missing; echo $?; ls"),
      `${FILE}8\ncut\n`,
    );
  });
});
