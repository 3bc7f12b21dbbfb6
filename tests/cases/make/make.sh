#### variable flavours, appends and overrides [stderr]
cat > Makefile <<'M'
a = $(b) one
b := two
b += $(c)
c = three
d ?= first
d ?= second
e != echo x; echo y
override f += more
g = kept # trailing
h = a\
    b\#c
empty :=
space := $(empty) $(empty)
name_$(d) := computed
undefine c
all:
	@echo '[$(a)] [$(d)] [$(e)] [$(f)] [$(g)] [$(h)] [$(space)] [$(name_first)] [$(c)] $$HOME'
	@echo $(origin a) $(origin f) $(origin HOME) $(origin CC) $(origin z) $(origin @) $(origin x) $(flavor a) $(flavor b)
M
make f=given x=1; make -e d=cli; d=env g=env make -e
#### text and file name functions [stderr]
mkdir -p src/sub; touch src/{b,a}.c src/sub/c.c src/.hid.c
cat > Makefile <<'M'
l := foo.c bar.o dir/baz.c  foo.c x.y/z
comma := ,
rev = $(if $1,$(call rev,$(wordlist 2,$(words $1),$1)) $(firstword $1))
outer = $(call inner,$1)
inner = <$1|$2>
$(info $(subst .c,$(comma),$(l))|$(patsubst %.c,o/%.o,$(l))|$(l:.c=.h)|$(l:%.c=%)|$(strip $(l)))
$(info $(filter %.c bar.o,$(l))|$(filter-out %.c,$(l))|$(sort $(l))|$(findstring ar,$(l))|$(word 2,$(l))|$(lastword $(l)))
$(info $(dir $(l))|$(notdir $(l))|$(suffix $(l))|$(basename $(l))|$(join a b c,1 2))
$(info $(wildcard src/*.c ./src/*/*.c none src/*/)|$(abspath a/../b)|$(realpath src/sub/.. none))
$(info $(foreach x,a b,[$x])|$(call rev,1 2 3)|$(call outer,p,q)|$(or ,,x)|$(and a,b)|$(and a,,b)|$(value rev))
$(info $(shell printf 'a\nb\n\n'; exit 3)|$(.SHELLSTATUS)|$(addprefix p,a b)|$(addsuffix s,a b)|$(patsubst a,b%,a c))
$(file >out,one)$(file >>out,two)
$(warning $(file <out))
$(error stop here)
M
make; echo $?
#### conditionals [stderr]
cat > Makefile <<'M'
x = 1
ifeq ($(x), 1)
  ifdef nope
    r = wrong
  else ifneq "$(x)" '2'
    r = right
  else
    r = wrong
  endif
else
define hidden
endif
endef
endif
all:
ifndef nope
	@echo $(r)
else
	@echo never
endif
	@echo after
M
make
for text in 'ifeq (a,a)' 'else' 'endif' 'ifeq a' 'define x' 'x = $(y' 'a = $(a)\nall:;@echo $(a)' '\techo' 'oops' 'a:\n        echo' '$(word x,a)' '$(subst a)' 'a:\na::'; do
  printf "$text\n" > bad.mk; make -f bad.mk
done
#### automatic variables and up-to-date checks [stderr]
cat > Makefile <<'M'
out/t.x: a b a | out
	@echo $@ $(@D) $(@F) '<'$< ^$^ +$+ '?'$? '|'$|; touch $@
out:
	mkdir $@
nothing:
M
touch -d 2020-01-01 a b; make; make; touch -d 2021-01-01 out/t.x; touch b; make -q; echo $?; make -n; make; make nothing a
make -B; make -W a -n; make missing; rm a; make; make -k; echo $?
#### pattern rules, chains and intermediates [stderr]
mkdir d; echo s > d/libx.src; echo s > k.src
cat > Makefile <<'M'
%.mid: %.src
	cp $< $@
%.out: %.mid
	@echo general $* $<; cp $< $@
lib%.out: lib%.mid
	@echo specific $* $<; cp $< $@
%.p %.q: %.src
	@echo both $@; touch $*.p $*.q
.SUFFIXES: .src .txt
.src.txt:
	@echo suffix $@ $< $*
s1.z s2.z: %.z: k.src
	@echo static $@ $* $<
g1 g2 &: k.src
	@echo grouped $@; touch g1 g2
M
make d/libx.out; make k.out; make k.out; ls . d; make k.p k.q k.txt s2.z g1 g2
echo '.SECONDARY:' >> Makefile; rm k.out; make k.out; ls k.*
#### target and pattern variables are inherited unless private [stderr]
cat > Makefile <<'M'
v = global
all: v += all
all: private p = secret
all: export E = exported
all: one.x
	@echo $@ $(v) $(p)
%.x: v += pattern
%.x: w := $(v)
one.x: s = a; b
one.x:
	@echo '$@ $(v) [$(p)] $(w) $(s)' $$E
M
make; make s=cli
#### failures, ignored errors and deletion [stderr]
cat > Makefile <<'M'
.DELETE_ON_ERROR:
all: a b c
a:
	-@exit 3
	@echo partial > $@; exit 1
b:
	no-such-program x
c:
	@echo c
loop: loop2
loop2: loop
	@echo loop2
c:
	@echo second
M
make; echo $?; make -k; make -i; rm a; make loop; make -f none; rm Makefile; make
#### recursion passes flags and variables [stderr]
mkdir sub
printf 'export A = 1\nB = 2\nunexport U\nall:\n\t$(MAKE) -C sub\n\t@echo top\n' > Makefile
printf 'all:\n\t@echo $(MAKELEVEL) A=$(A) B=$(B) U=$(U) "C=$(C)" "[$(MAKEFLAGS)]"\n' > sub/Makefile
U=1 make 'C=x y'; make -n; make -sk; make --no-print-directory -j2 2>/dev/null | head -1; make -C nowhere
printf 'MAKEFLAGS += --no-print-directory -s\n' >> Makefile; make
#### included makefiles are made and read again [stderr]
cat > Makefile <<'M'
all: ; @echo $(v) $(MAKE_RESTARTS) $(MAKEFILE_LIST)
include gen.mk
-include absent.mk
gen.mk:
	echo 'v = made' > $@
M
make; make; echo 'include gone.mk' >> Makefile; make
#### define, eval, double colons and second expansion [stderr]
cat > Makefile <<'M'
.DEFAULT_GOAL := all
define two
@echo first $1
echo second $1
endef
define rule
$1: ; @echo rule $$@
endef
$(foreach t,r1 r2,$(eval $(call rule,$t)))
all:: r1
	$(call two,x)
all:: r2
	@echo a \
	  b $(if 1,c \
	  d)
.SECONDEXPANSION:
late_deps = r2
late: $$($$@_deps)
	@echo $^
.DEFAULT:
	@echo default $@
M
make; make late other; make -n
#### vpath, touch and other shells [stderr]
mkdir src inc; touch src/a.in inc/b.h
printf 'VPATH = src\nvpath %%.h inc\na.out: a.in b.h\n\t@echo $^\n' > Makefile
make; make -t; make
printf '\357\273\277SHELL = bash\r\n.RECIPEPREFIX = >\r\n.ONESHELL:\r\nall:\r\n>@x=1\r\n>@[[ $$x ]] && echo $$x\r\n' | make -f -
touch p.c; make -n -f /dev/null p.o p
#### parallel jobs overlap, and a failure waits for the others [stderr]
cat > Makefile <<'M'
all: a b
	@echo done
a b:
	@touch $@.on; until [ -e a.on -a -e b.on ]; do sleep 0.01; done
bad: slow fails
slow:
	@until grep -q Waiting log; do sleep 0.01; done; echo slow ended
fails:
	@false
M
make -j2; make -j 2 bad 2>log; cat log
#### a terminated make deletes what it was writing
printf 'out:\n\t@echo half > $@; sleep 5\n' > Makefile
timeout 1 make 2>/dev/null; ls
