//! The TypeScript that has a meaning at run time: enums, namespaces and parameter properties.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::eraser::Eraser;

impl<'a> Eraser<'a> {
    /// Each member becomes a constant, so that later ones can refer to it, and then a property.
    pub(super) fn lower_enum(&mut self, enumeration: &TSEnumDeclaration<'a>) {
        let name = enumeration.id.name;
        let head = format!("var {name} = ((__enum) => {{ let __value = -1;");
        self.edits.replace(enumeration.span.start, enumeration.body.span.start + 1, head);
        for member in &enumeration.body.members {
            let spelling = self.edits.original(member.id.span());
            let is_name = matches!(member.id, TSEnumMemberName::Identifier(_));
            let key = if is_name { format!("'{spelling}'") } else { spelling.to_owned() };
            if let Some(value) = &member.initializer {
                self.edits.replace(member.span.start, value.span().start, "__value = ");
                self.visit_expression(value);
            } else {
                self.edits.replace(member.span.start, member.span.end, "__value++");
            }
            // No reserved word has a capital.
            let is_bindable = is_name && spelling.contains(|letter: char| !letter.is_ascii_lowercase());
            let constant = if is_bindable { format!("const {spelling} = __value;") } else { String::new() };
            let reverse = format!("if (typeof __value !== 'string') __enum[__value] = {key};");
            self.edits.insert(member.span.end, format!("; __enum[{key}] = __value; {reverse} {constant}"));
            self.edits.blank_next(member.span.end, b",");
        }
        let tail = format!("return __enum; }})({name} ?? {{}});");
        self.edits.replace(enumeration.span.end - 1, enumeration.span.end, tail);
    }

    pub(super) fn lower_namespace(&mut self, namespace: &TSNamespaceDeclaration<'a>, declare: bool) {
        let name = namespace.id.name.as_str();
        let head = if declare { format!("var {name} = {name} ?? {{}}; {{") } else { "{".to_owned() };
        self.edits.replace(namespace.span.start, namespace.id.span.end, head);
        let outer = self.namespace.replace(name);
        match &namespace.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                self.edits.insert(block.span.start, "(() => ");
                self.visit_statements(&block.body);
                self.edits.insert(block.span.end, ")()");
            }
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                self.edits.blank_next(namespace.id.span.end, b".");
                self.edits.insert(inner.span.start, format!("const {0} = {name}.{0} ??= {{}};", inner.id.name));
                self.lower_namespace(inner, false);
            }
        }
        self.edits.insert(namespace.span.end, "}");
        self.namespace = outer;
    }

    /// Inside a namespace, makes what a declaration binds into properties that follow the variables.
    pub(super) fn export_from_namespace(&mut self, declaration: &Declaration<'a>) {
        let Some(namespace) = self.namespace else { return };
        let (names, variable): (Vec<_>, _) = match declaration {
            Declaration::VariableDeclaration(variables) => {
                let names = variables.declarations.iter().flat_map(|item| item.id.get_binding_identifiers());
                (names.collect(), !variables.kind.is_const())
            }
            other => (other.id().into_iter().collect(), false),
        };
        for BindingIdentifier { name, .. } in names {
            let access = format!("get: () => {name}, set: (__value) => {name} = __value, enumerable: true");
            let text = if variable {
                format!("; Object.defineProperty({namespace}, '{name}', {{ {access} }});")
            } else {
                format!("; {namespace}.{name} = {name};")
            };
            self.edits.insert(declaration.span().end, text);
        }
    }

    /// `constructor(private x)` declares a field, and sets it after `super()`.
    pub(super) fn lower_parameter_properties(&mut self, class: &ClassBody<'a>) {
        for element in &class.body {
            let ClassElement::MethodDefinition(method) = element else { continue };
            let (Some(body), true) = (&method.value.body, method.kind.is_constructor()) else { continue };
            let calls_super = |statement: &&Statement<'a>| matches!(statement, Statement::ExpressionStatement(line) if line.expression.is_super_call_expression());
            let at = body.statements.iter().find(calls_super).map_or(body.span.start + 1, |line| line.span().end);
            let properties = method.value.params.items.iter().filter(|parameter| parameter.has_modifier());
            for BindingIdentifier { name, .. } in properties.filter_map(|item| item.pattern.get_binding_identifier()) {
                self.edits.insert(class.span.start + 1, format!("{name};"));
                self.edits.insert(at, format!("; this.{name} = {name};"));
            }
        }
    }
}
