//! Finds what in a program is only about types.

use std::collections::HashSet;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::edits::Edits;

const MODIFIERS: &[&str] = &["public", "private", "protected", "readonly", "override"];

pub(super) struct Eraser<'a> {
    pub edits: Edits<'a>,
    /// Names used as values anywhere. An import that is not among them is of a type.
    used: HashSet<&'a str>,
    /// Names declared as values anywhere, and as types.
    values: HashSet<&'a str>,
    types: HashSet<&'a str>,
    /// The innermost namespace, whose `export`s become its properties.
    pub namespace: Option<&'a str>,
    /// Enums and namespaces may be declared in several parts, of which the first exports the name.
    exported: HashSet<&'a str>,
    /// A namespace that extends a class must not declare its name again.
    classes: HashSet<&'a str>,
    refusal: Option<(u32, String)>,
}

/// Gives the JavaScript, or the offset of something that has no translation and what it is.
pub(super) fn erase<'a>(source: &'a str, program: &Program<'a>) -> Result<String, (u32, String)> {
    let mut eraser = Eraser {
        edits: Edits::new(source),
        used: HashSet::new(),
        values: HashSet::new(),
        types: HashSet::new(),
        namespace: None,
        exported: HashSet::new(),
        classes: HashSet::new(),
        refusal: None,
    };
    eraser.visit_program(program);
    for statement in &program.body {
        eraser.prune_exports(statement);
    }
    for statement in &program.body {
        if let Statement::ImportDeclaration(import) = statement {
            eraser.prune_import(import);
        }
    }
    eraser.refusal.map_or_else(|| Ok(eraser.edits.finish()), Err)
}

fn declares_no_value(declaration: &Declaration<'_>) -> bool {
    match declaration {
        Declaration::VariableDeclaration(variables) => variables.declare,
        Declaration::FunctionDeclaration(function) => function.body.is_none(),
        Declaration::ClassDeclaration(class) => class.declare,
        Declaration::TSEnumDeclaration(enumeration) => enumeration.declare,
        Declaration::TSNamespaceDeclaration(namespace) => namespace.declare,
        Declaration::TSImportEqualsDeclaration(import) => import.import_kind.is_type(),
        _ => true,
    }
}

fn is_types_only(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::ImportDeclaration(import) => import.import_kind.is_type(),
        Statement::ExportDeclaration(export) => declares_no_value(&export.declaration),
        Statement::ExportNamedDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportFromDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportAllDeclaration(export) => export.export_kind.is_type(),
        Statement::ExportDefaultDeclaration(export) => match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.body.is_none(),
            other => matches!(other, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        Statement::TSNamespaceExportDeclaration(_) => true,
        _ => statement.as_declaration().is_some_and(declares_no_value),
    }
}

impl<'a> Eraser<'a> {
    fn blank(&mut self, span: Span) {
        self.edits.blank(span.start, span.end);
    }

    fn blank_item(&mut self, span: Span) {
        self.blank(span);
        self.edits.blank_next(span.end, b",");
    }

    fn prune_exports(&mut self, statement: &Statement<'a>) {
        let (specifiers, local) = match statement {
            Statement::ExportNamedDeclaration(export) if export.export_kind.is_value() => (&export.specifiers, true),
            Statement::ExportFromDeclaration(export) => (&export.specifiers, false),
            _ => return,
        };
        for specifier in specifiers {
            let name = specifier.local.name().as_str();
            if specifier.export_kind.is_type() || (local && self.types.contains(name) && !self.values.contains(name)) {
                self.blank_item(specifier.span);
            } else if local {
                self.used.insert(name);
            }
        }
    }

    fn prune_import(&mut self, import: &ImportDeclaration<'a>) {
        let specifiers = import.specifiers.as_ref().map_or(&[][..], |specifiers| specifiers);
        let is_unused = |item: &&ImportDeclarationSpecifier<'a>| {
            matches!(item, ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type())
                || !self.used.contains(item.local().name.as_str())
        };
        let unused: Vec<_> = specifiers.iter().filter(is_unused).collect();
        if unused.len() == specifiers.len() && !unused.is_empty() {
            return self.edits.remove(import.span);
        }
        for specifier in unused {
            if !matches!(specifier, ImportDeclarationSpecifier::ImportNamespaceSpecifier(_)) {
                self.blank_item(specifier.span());
            }
        }
    }

    /// Removes the modifiers before a member's key, and the `?` or `!` after it.
    fn erase_around_key(&mut self, member: Span, key: Span, computed: bool) {
        self.edits.blank_keywords(member.start, key.start, MODIFIERS);
        // Without its modifiers, a computed name or a generator would continue the member before it.
        self.edits.put(member.start, b';');
        let end = if computed { self.edits.next_token(key.end) + 1 } else { key.end };
        self.edits.blank_next(end, b"?!");
    }

    /// Removes what follows an expression, as in `x as T`.
    fn erase_suffix(&mut self, expression: &Expression<'a>, whole: Span) {
        self.visit_expression(expression);
        self.edits.blank(expression.span().end, whole.end);
    }
}

impl<'a> Visit<'a> for Eraser<'a> {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.used.insert(name.name.as_str());
    }

    fn visit_binding_identifier(&mut self, name: &BindingIdentifier<'a>) {
        self.values.insert(name.name.as_str());
    }

    fn visit_export_specifier(&mut self, _: &ExportSpecifier<'a>) {}

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if !is_types_only(statement) {
            return walk::walk_statement(self, statement);
        }
        self.edits.remove(statement.span());
        let declaration = match statement {
            Statement::ExportDeclaration(export) => Some(&export.declaration),
            Statement::ImportDeclaration(import) => {
                return self.types.extend(import.specifiers.iter().flatten().map(|item| item.local().name.as_str()));
            }
            _ => statement.as_declaration(),
        };
        self.types.extend(declaration.and_then(Declaration::id).map(|id| id.name.as_str()));
    }

    fn visit_export_declaration(&mut self, export: &ExportDeclaration<'a>) {
        let declaration = &export.declaration;
        let mergeable =
            matches!(declaration, Declaration::TSEnumDeclaration(_) | Declaration::TSNamespaceDeclaration(_));
        let repeated =
            self.namespace.is_none() && declaration.id().is_some_and(|id| !self.exported.insert(id.name.as_str()));
        if self.namespace.is_some() || (mergeable && repeated) {
            self.edits.blank(export.span.start, declaration.span().start);
        }
        self.visit_declaration(declaration);
        self.export_from_namespace(declaration);
    }

    fn visit_ts_type_annotation(&mut self, annotation: &TSTypeAnnotation<'a>) {
        self.blank(annotation.span);
    }

    fn visit_ts_type_parameter_declaration(&mut self, parameters: &TSTypeParameterDeclaration<'a>) {
        self.blank(parameters.span);
    }

    fn visit_ts_type_parameter_instantiation(&mut self, arguments: &TSTypeParameterInstantiation<'a>) {
        self.blank(arguments.span);
    }

    fn visit_ts_this_parameter(&mut self, parameter: &TSThisParameter<'a>) {
        self.blank_item(parameter.span);
    }

    fn visit_ts_class_implements(&mut self, _: &TSClassImplements<'a>) {}

    fn visit_ts_as_expression(&mut self, cast: &TSAsExpression<'a>) {
        self.erase_suffix(&cast.expression, cast.span);
    }

    fn visit_ts_satisfies_expression(&mut self, check: &TSSatisfiesExpression<'a>) {
        self.erase_suffix(&check.expression, check.span);
    }

    fn visit_ts_non_null_expression(&mut self, assertion: &TSNonNullExpression<'a>) {
        self.erase_suffix(&assertion.expression, assertion.span);
    }

    fn visit_ts_type_assertion(&mut self, cast: &TSTypeAssertion<'a>) {
        // The parentheses keep `=> <T>{}` an object.
        self.edits.replace(cast.span.start, cast.expression.span().start, "(");
        self.visit_expression(&cast.expression);
        self.edits.insert(cast.span.end, ")");
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        if variable.definite {
            self.edits.blank_next(variable.id.span().end, b"!");
        }
        walk::walk_variable_declarator(self, variable);
    }

    fn visit_formal_parameter(&mut self, parameter: &FormalParameter<'a>) {
        let pattern = parameter.pattern.span();
        self.edits.blank(parameter.span.start, pattern.start);
        if parameter.optional {
            self.edits.blank_next(pattern.end, b"?");
        }
        walk::walk_formal_parameter(self, parameter);
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        walk::walk_arrow_function_expression(self, arrow);
        // No line may end after `async` or `return`, or before `=>`, so the parentheses move outwards over the types.
        let Span { start, end, .. } = arrow.params.span;
        if let Some(parameters) = &arrow.type_parameters {
            self.edits.blank(start, start + 1);
            self.edits.put(parameters.span.start, b'(');
        }
        if let Some(annotation) = &arrow.return_type {
            self.edits.blank(end - 1, end);
            self.edits.put(annotation.span.end - 1, b')');
        }
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        self.classes.extend(class.id.as_ref().map(|id| id.name.as_str()));
        if class.r#abstract {
            self.edits.blank_keywords(class.span.start, class.span.start + "abstract".len() as u32, &["abstract"]);
        }
        if !class.implements.is_empty() {
            let spans = [
                class.heritage.as_ref().map(GetSpan::span),
                class.type_parameters.as_ref().map(|parameters| parameters.span),
                class.id.as_ref().map(|id| id.span),
            ];
            let start =
                spans.into_iter().flatten().next().map_or(class.span.start + "class".len() as u32, |span| span.end);
            self.edits.blank(start, class.body.span.start);
        }
        walk::walk_class(self, class);
    }

    fn visit_class_element(&mut self, element: &ClassElement<'a>) {
        match element {
            ClassElement::PropertyDefinition(field) if field.declare => return self.edits.remove(field.span),
            _ if element.is_typescript_syntax() => return self.edits.remove(element.span()),
            ClassElement::PropertyDefinition(field) => {
                self.erase_around_key(field.span, field.key.span(), field.computed)
            }
            ClassElement::MethodDefinition(method) => {
                self.erase_around_key(method.span, method.key.span(), method.computed)
            }
            _ => {}
        }
        walk::walk_class_element(self, element);
    }

    fn visit_class_body(&mut self, body: &ClassBody<'a>) {
        self.lower_parameter_properties(body);
        walk::walk_class_body(self, body);
    }

    fn visit_decorator(&mut self, decorator: &Decorator<'a>) {
        self.refusal.get_or_insert((decorator.span.start, "Decorators are not supported in this sandbox".into()));
    }

    fn visit_ts_enum_declaration(&mut self, enumeration: &TSEnumDeclaration<'a>) {
        self.visit_binding_identifier(&enumeration.id);
        self.lower_enum(enumeration);
    }

    fn visit_ts_namespace_declaration(&mut self, namespace: &TSNamespaceDeclaration<'a>) {
        let name = namespace.id.name.as_str();
        self.values.insert(name);
        self.lower_namespace(namespace, !self.classes.contains(name));
    }

    fn visit_ts_import_equals_declaration(&mut self, import: &TSImportEqualsDeclaration<'a>) {
        self.edits.replace(import.span.start, import.id.span.start, "const ");
        walk::walk_ts_import_equals_declaration(self, import);
    }

    fn visit_ts_export_assignment(&mut self, export: &TSExportAssignment<'a>) {
        self.edits.replace(export.span.start, export.expression.span().start, "module.exports = ");
        self.visit_expression(&export.expression);
    }
}
