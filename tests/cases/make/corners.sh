#### a failed recipe loses the targets of its group that it wrote [stderr]
cat > Makefile <<'M'
.DELETE_ON_ERROR:
.PRECIOUS: %.r
a b &: ; @touch a b; false
%.p %.q %.r: ; @touch $*.p $*.q $*.r; false
M
make a; make x.p; ls
#### an intermediate that existed before is kept [stderr]
cat > Makefile <<'M'
.INTERMEDIATE: m
o: m; cp m o
m: s; cp s m
M
touch -d 2020-01-01 m; touch s; make; ls
#### a killed recipe loses its target
cat > Makefile <<'M'
a: ; @touch a; kill -TERM $$$$
M
make; ls; make -j2; ls
#### a question stops at the first command and takes the answer of a sub-make [stderr]
cat > Makefile <<'M'
a: ; @$(MAKE) -s b
b:
	echo 1
	+touch z
M
make -q; echo $?; make -q b; echo $?; ls
#### touch covers an empty recipe and wins over a question [stderr]
cat > Makefile <<'M'
a: ;
b: ; @echo b
M
make -t; make -t -q b; echo $?; ls
#### a phony makefile is remade but not read again [stderr]
cat > Makefile <<'M'
-include i
a: ; @echo [$(X)]
.PHONY: i
i: ; echo X=1 > i
M
make; make
#### repeated assignments on the command line all count [stderr]
cat > Makefile <<'M'
a: ; @echo $(X)
M
make X=1 X=2 X=1; make X+=a X+=a
#### a makefile turns off the built-in variables [stderr]
cat > Makefile <<'M'
MAKEFLAGS += -rR
CXX = mine
a: ; @echo [$(CC)] $(CXX)
M
make
#### a shell assignment drops one newline [stderr]
cat > Makefile <<'M'
X != printf "a\n\n"
a: ; @echo "[$(X)] [$(shell printf "a\n\n")]"
M
make
#### extra prerequisites are made but not listed [stderr]
cat > Makefile <<'M'
.EXTRA_PREREQS = e
a: ; @echo a $^
b: .EXTRA_PREREQS = f
b: ; @echo b $^
e f: ; @echo $@
M
make a; make b
#### evaluated text reaches a sub-make once [stderr]
cat > Makefile <<'M'
a: ; @$(MAKE) b
b: ; @echo $(X)
M
make -s -E 'X += one two'
#### MAKECMDGOALS is undefined without goals [stderr]
echo 'a: ; @echo $(origin MAKECMDGOALS)' > Makefile
make; make a
#### wordlist and a plain patsubst keep inner space [stderr]
cat > Makefile <<'M'
a: ; @echo "[$(wordlist 2,3,a  b   c  d)] [$(wordlist 3,2,a b c)] [$(patsubst b,x,a  b   bb  b)]"
M
make
#### -t touches each target of a group and of a pattern [stderr]
cat > Makefile <<'M'
all: a b x.c x.h
a b &: s ; echo made
%.c %.h: %.y ; echo generated
M
touch s x.y; make -t; ls; rm a b; make -t b; ls; make -t a b
#### MAKEFLAGS has each variable once, the last first [stderr]
cat > Makefile <<'M'
show: ; @echo "[$$MAKEFLAGS] [$(MAKEOVERRIDES)]"
sub: ; @$(MAKE) -s show C=3
M
make A=1 B=2 C=3; make B=1 A=2 B=3 'D:=x y' E+=1 E+=2 'F?=2'; make sub A=1 B=2
MAKEFLAGS='k -- P=1 Q=2' make R=3 P=4; make -O -l 1.50 -I/x -ks; make -Onone
#### built-in rules for assembly, lex and yacc [stderr]
touch a.s b.S c.C d.l e.y
make -n a.o b.o c.o; make -n a b c; make -n b.s d.c e.c; make a.o AS=echo

#### a reference that is never closed takes the rest of its line [stderr]
printf 'x = $(a # b\nall:\n\t@echo '"'"'$(value x)'"'"'\n' > Makefile; make
printf 'a$(b: c\n' > Makefile; make
printf '$(a = b\n' > Makefile; make
