// The parts of libstdc++'s containers that are not templates.
#pragma once

#include "base.h"

// std::map and std::set. The tree is never balanced, which changes only its speed. The header, whose parent is the root
// and whose children are the first and last nodes, is the one red node.
typedef struct Node {
  int is_black;
  struct Node *parent, *left, *right;
} Node;

static Node* leftmost(Node* node) {
  while (node->left) node = node->left;
  return node;
}

static Node* rightmost(Node* node) {
  while (node->right) node = node->right;
  return node;
}

static OUT_OF_LINE Node* next_node(Node* node) {
  if (node->right) return leftmost(node->right);
  while (node->parent->is_black && node == node->parent->right) node = node->parent;
  return node->parent;
}

static OUT_OF_LINE Node* previous_node(Node* node) {
  if (!node->is_black) return node->right;
  if (node->left) return rightmost(node->left);
  while (node->parent->is_black && node == node->parent->left) node = node->parent;
  return node->parent;
}

DEFINE("_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", Node*, Node* node) { return next_node(node); }
DEFINE("_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base", Node*, Node* node) { return next_node(node); }
DEFINE("_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base", Node*, Node* node) { return previous_node(node); }
DEFINE("_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base", Node*, Node* node) { return previous_node(node); }

DEFINE("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_", void, bool on_left, Node* node,
       Node* parent, Node* header) {
  *node = (Node){true, parent};
  if (parent == header) {
    header->parent = header->left = header->right = node;
  } else if (on_left) {
    parent->left = node;
    if (header->left == parent) header->left = node;
  } else {
    parent->right = node;
    if (header->right == parent) header->right = node;
  }
}

DEFINE("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", Node*, Node* node, Node* header) {
  Node *heir = node->right ? node->right : node->left, *parent = node->parent;
  if (node->left && node->right) {
    Node* next = leftmost(node->right);
    next->left = node->left;
    next->left->parent = next;
  }
  *(parent == header ? &header->parent : parent->left == node ? &parent->left : &parent->right) = heir;
  if (heir) heir->parent = parent;
  header->left = header->parent ? leftmost(header->parent) : header;
  header->right = header->parent ? rightmost(header->parent) : header;
  return node;
}

// std::list
typedef struct Link {
  struct Link *next, *previous;
} Link;

static void connect(Link* first, Link* second) {
  first->next = second;
  second->previous = first;
}

DEFINE("_ZNSt8__detail15_List_node_base7_M_hookEPS0_", void, Link* link, Link* before) {
  connect(before->previous, link);
  connect(link, before);
}

DEFINE("_ZNSt8__detail15_List_node_base9_M_unhookEv", void, Link* link) { connect(link->previous, link->next); }

DEFINE("_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_", void, Link* before, Link* first, Link* end) {
  if (before == end) return;
  Link* last = end->previous;
  connect(first->previous, end);
  connect(before->previous, first);
  connect(last, before);
}

// The unordered containers. The order of their elements is unspecified, and need not be the real library's.
typedef struct {
  bool is_needed;
  size_t buckets;
} Rehash;

DEFINE("_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm", size_t, void* policy, size_t least) { return least | 1; }

DEFINE("_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm", Rehash, void* policy, size_t buckets,
       size_t elements, size_t added) {
  __gpubmc_assumes("an unordered container has one order, which need not be the real library's");
  return (Rehash){elements + added > buckets, 2 * (elements + added) + 11};
}

DEFINE("_ZSt11_Hash_bytesPKvmm", size_t, const unsigned char* bytes, size_t size, size_t hash) {
  for (size_t at = 0; at < size; ++at) hash = hash * 33 + bytes[at];
  return hash;
}
