/**
 * Makes a class of a plain function. Packages call Node's older constructors on objects of their own, as in
 * `Server.call(this)`, which `class` forbids.
 */
module.exports = function inherit(Child, Parent, members) {
  Object.setPrototypeOf(Child, Parent);
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  // For `super` in the members.
  Object.setPrototypeOf(members, Parent.prototype);
  Object.defineProperties(Child.prototype, Object.getOwnPropertyDescriptors(members));
};
