# The repository that git's targets start in. Its dates are fixed, so that seeds can name its objects.
set -e
export GIT_AUTHOR_DATE='1700000000 +0100' GIT_COMMITTER_DATE='1700000000 +0100'
git init -q -b main
git config user.name Ann
git config user.email ann@example.com
mkdir d
seq 40 > a
printf 'int main()\n{\n\treturn 0; \n}\n' > d/b.c
printf 'é\0' > binary
ln -s a link
git add .
git commit -q -m first -m 'Signed-off-by: Ann <ann@example.com>'
git tag -a v1 -m one
git checkout -q -b side
sed -i s/^2$/two/ a
git mv d/b.c d/c.c
git commit -q -am 'second: 二'
git checkout -q main
sed -i s/^30$/thirty/ a
git commit -q -am third
git gc -q
git merge -q --no-edit side
git checkout -q -b topic v1
sed -i s/^2$/deux/ a
git commit -q -am conflicting
git tag -a v2 -m two
git checkout -q main
git notes add -m note
git remote add origin .
echo stashed >> a
git stash -q
echo staged > f
git add f
echo changed >> a
echo untracked > g
