#### run: hooks, arguments, banners and statuses
mkdir -p app/src && cd app
cat > package.json <<'E'
{"name": "app", "version": "0.3.0", "config": {"port": 80}, "scripts": {
  "prebuild": "echo before", "build": "node build.js", "postbuild": "echo after", "lint": "exit 3", "test": "echo tested"}}
E
echo 'const { env } = process; console.log(process.argv.slice(2), env.npm_lifecycle_event, env.npm_package_name, env.npm_package_config_port, env.npm_config_level, env.INIT_CWD, process.cwd())' > build.js
npm run build -- --minify "two words" '$HOME' "it's"
(cd src && npm run -s build --level=4)
npm run -s build --ignore-scripts
npm run -s lint; echo "lint $?"
npm run deploy 2>/dev/null; echo "missing $?"
npm run deploy --if-present; echo "optional $?"
npm t; npm run

#### run: without a package.json, and with a broken one
mkdir a b; (cd a && npm test 2>/dev/null; echo $?)
echo '{"name":' > b/package.json; (cd b && npm test 2>/dev/null; echo $?)

#### run: a package.json saved with a byte order mark and CRLF keeps its layout
printf '\xef\xbb\xbf{\r\n\t"name": "w",\r\n\t"version": "1.0.0",\r\n\t"scripts": {"hi": "echo hi"}\r\n}\r\n' > package.json
npm run -s hi; npm pkg set private=true --json; cat -A package.json

#### init and pkg
mkdir "My Tool" && cd "My Tool" && npm init -y
npm pkg set scripts.build='tsc -p .' 'keywords[]=a' 'keywords[]=b' 'keywords[]=c' 'exports[./x.js]=./y.js' 'people[0].name=p'
npm pkg set private=true size=3 --json
npm pkg delete 'keywords[0]' author
npm pkg get name; npm pkg get name version; npm pkg get keywords; npm pkg get nothing; npm pkg get scripts.build
cat package.json

#### version without git
echo '{"name":"v","version":"1.4.9","scripts":{"preversion":"echo from $npm_package_version","postversion":"echo to $npm_package_version"}}' > package.json
npm install --no-audit >/dev/null
npm version -s patch; npm version -s preminor --preid=beta; npm version -s prerelease; npm version -s 3.0.0
npm version -s 3.0.0; echo $?; npm version -s sideways; echo $?
cat package.json package-lock.json

#### a folder as a dependency
mkdir greeter app
echo '{"name":"@demo/greeter","version":"1.2.0","bin":{"greet":"cli.js"}}' > greeter/package.json
printf '#!/usr/bin/env node\nconsole.log("hello", process.argv.slice(2));\n' > greeter/cli.js
cd app; echo '{"name":"app","version":"1.0.0","scripts":{"hello":"greet script"}}' | jq . > package.json
npm install --no-audit -D ../greeter | sed 's/ in .*//'
cat package.json package-lock.json; readlink node_modules/@demo/greeter node_modules/.bin/greet
npx greet --flag; npm exec -- greet -x; npm run -s hello; npx -c 'greet "$npm_package_name"'; npm ls
npm uninstall --no-audit @demo/greeter | sed 's/ in .*//'
cat package.json; ls -A node_modules/.bin 2>/dev/null; ls ../greeter

#### pack chooses files as npm does, and its tarball installs
mkdir -p lib/{dist,src,test} app; cd lib
echo '{"name":"@o/lib","version":"2.0.0","main":"dist/index.js","files":["dist","!*.map"],"scripts":{"prepack":"echo built > dist/stamp"}}' > package.json
echo 'module.exports = 42' > dist/index.js; touch dist/index.js.map src/a.ts README.md LICENSE .env "dist/$(printf 'long%.0s' {1..40}).js" dist/名.js
npm pack -s; tar tzf o-lib-2.0.0.tgz | sort
npm pack --dry-run --json -s | jq -c '.[0] | [.id, .filename, .entryCount, .unpackedSize]'
cd ../app; echo '{}' > package.json; npm i --no-audit ../lib/o-lib-2.0.0.tgz >/dev/null
cat package.json; node -p 'require("@o/lib")'; ls node_modules/@o/lib/dist; jq '.packages[] | del(.integrity)' package-lock.json

#### pack follows .npmignore, or else .gitignore
mkdir p; cd p; echo '{"name":"p","version":"1.0.0"}' > package.json; mkdir -p out node_modules/x; touch a.js b.log out/c.js node_modules/x/d.js .npmrc
echo out > .gitignore; npm pack --dry-run --json | jq -c '[.[0].files[].path]'
echo '*.log' > .npmignore; npm pack --dry-run --json | jq -c '[.[0].files[].path]'

#### workspaces
mkdir -p packages/{a,b,skip}
echo '{"name":"root","version":"1.0.0","workspaces":["packages/*","!packages/skip"]}' | jq . > package.json
echo '{"name":"a","version":"1.0.0","scripts":{"where":"pwd; exit 2"}}' > packages/a/package.json
echo '{"name":"b","version":"1.1.0","bin":"b.js","scripts":{"where":"pwd"}}' > packages/b/package.json
echo '{"name":"skip"}' > packages/skip/package.json; printf '#!/bin/sh\necho b in $PWD\n' > packages/b/b.js
npm install --no-audit | sed 's/ in .*//'; npm install --no-audit b -w a >/dev/null; cat packages/a/package.json package-lock.json
npm run -s where --workspaces; echo $?; npm run -s where -w packages/b; (cd packages/b && npm run -s where && npm prefix)
npm exec -w a -- b; npm ls; npm pkg get version --workspaces; npm run where -w nobody 2>/dev/null; echo $?

#### ci needs a lock file that agrees, and runs the project's scripts in npm's order
mkdir dep; echo '{"name":"dep","version":"1.0.0"}' > dep/package.json
echo '{"name":"p","version":"1.0.0","scripts":{"prepare":"echo prepare","postinstall":"echo postinstall","install":"echo install"}}' > package.json
npm ci -s; echo "no lock $?"; npm install -s --no-audit; npm ci -s --no-audit --ignore-scripts; echo "ignored $?"
npm pkg set dependencies.dep=file:dep; npm ci -s; echo "out of step $?"; npm ls -s; echo "ls $?"

#### version in a git repository
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com
mkdir repo && cd repo && git init -q -b main
echo '{"name":"r","version":"0.9.9","scripts":{"version":"echo $npm_new_version > V && git add V"}}' > package.json
git add . && git commit -qm start
npm version -s minor -m 'Release %s'; git log --format='%s%d'; git show --name-only --format= HEAD; git tag -n
echo changed > V; npm version -s major; echo "dirty $?"; npm pkg get version

#### a lock file of version 2 stays so
mkdir -p dep packed; echo '{"name":"dep","version":"1.0.0"}' > dep/package.json
echo '{"name":"p","version":"1.0.0"}' > package.json
npm install -s --no-audit --lockfile-version 2; npm install -s --no-audit -D ./dep; cat package-lock.json
npm install -s --no-audit --lockfile-version=1; cat package-lock.json
rm package-lock.json; npm install -s --no-audit; jq .lockfileVersion package-lock.json

#### the value of an option is no operand
echo '{"name":"p","scripts":{"s":"echo $npm_config_otp args:"}}' > package.json
npm run -s s --otp 12 --audit-level high --user-agent me --init-author-url x one
echo 'tag=next' > other; npm config get tag --userconfig other; npm config set scope=@x --userconfig other; cat other

#### directories.bin of a folder that is installed
mkdir -p dep/tools; echo '{"name":"dep","version":"1.0.0","directories":{"bin":"tools"}}' > dep/package.json
printf '#!/bin/sh\necho hello\n' > dep/tools/hi; echo '{"name":"p"}' > package.json
npm install -s --no-audit ./dep; ls node_modules/.bin; node_modules/.bin/hi; cat package-lock.json
