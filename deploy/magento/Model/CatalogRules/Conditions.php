<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Magento\Catalog\Model\Product;
use Magento\CatalogRule\Model\Rule\Condition\Combine;
use Magento\CatalogRule\Model\Rule\Condition\Product as ProductCondition;
use Magento\Eav\Model\Config;
use Magento\Framework\Exception\InputException;
use Magento\Rule\Model\ConditionFactory;
use Storehand\Companion\Model\OptionalModules;

/**
 * Checks a tree of conditions before Magento loads it.
 *
 * Magento instantiates the class that a node's `type` names. And one rule that it cannot evaluate stops the
 * indexing of all.
 */
class Conditions
{
    private const MOST_BYTES = 1_000_000;
    private const DEEPEST_JSON = 64;
    private const OPERATORS = ['==', '!=', '>=', '<=', '>', '<', '{}', '!{}', '()', '!()', '<=>'];

    /** @var string[]|null */
    private ?array $offered = null;

    public function __construct(private readonly OptionalModules $modules, private readonly Config $attributes)
    {
    }

    public function none(): string
    {
        return json_encode(['type' => Combine::class, 'aggregator' => 'all', 'value' => '1']);
    }

    /** A node that the stored tree has already may stay, whatever it is. */
    public function check(string $json, ?string $stored): void
    {
        if (strlen($json) > self::MOST_BYTES) {
            throw new InputException(__('The conditions are longer than %1 bytes.', self::MOST_BYTES));
        }
        $root = $this->decode($json);
        if (!is_array($root) || ($root['type'] ?? null) !== Combine::class) {
            throw new InputException(__('The conditions must be JSON, with a %1 at the root.', Combine::class));
        }
        $kept = array_flip(array_map('json_encode', $this->nodes($this->decode($stored))));
        foreach ($this->nodes($root) as $node) {
            if (!isset($kept[json_encode($node)])) {
                $this->checkNode($node);
            }
        }
    }

    /** @return string[] */
    public function unknownTypes(?string $json): array
    {
        $types = array_filter(array_column($this->nodes($this->decode($json)), 'type'), 'is_string');
        return array_values(array_filter(array_unique($types), fn (string $type) => !$this->isKnown($type)));
    }

    private function decode(?string $json): mixed
    {
        return json_decode($json ?? '', true, self::DEEPEST_JSON);
    }

    private function nodes(mixed $node): array
    {
        $members = is_array($node) && is_array($node['conditions'] ?? null) ? $node['conditions'] : [];
        return array_merge([$node], ...array_map($this->nodes(...), array_values($members)));
    }

    private function checkNode(mixed $node): void
    {
        $type = is_array($node) ? $node['type'] ?? null : null;
        if (!is_string($type) || !$this->isKnown($type)) {
            throw new InputException(
                __('"%1" is not a condition that this store offers for catalog rules.', is_string($type) ? $type : '')
            );
        }
        if ($type === Combine::class && !$this->isGroup($node)) {
            throw new InputException(__('A group of conditions needs the aggregator "all" or "any", and a value.'));
        }
        if ($type === ProductCondition::class && !$this->isTest($node)) {
            throw new InputException(__('A product condition needs an existing attribute, an operator and a value.'));
        }
    }

    private function isGroup(array $node): bool
    {
        return in_array($node['aggregator'] ?? null, ['all', 'any'], true)
            && is_scalar($node['value'] ?? null)
            && is_array($node['conditions'] ?? []);
    }

    private function isTest(array $node): bool
    {
        $code = $node['attribute'] ?? null;
        $values = (array) ($node['value'] ?? '');
        return is_string($code)
            && !is_numeric($code)
            && ($code === 'attribute_set_id' || $this->attributes->getAttribute(Product::ENTITY, $code)?->getId())
            && in_array($node['operator'] ?? null, self::OPERATORS, true)
            && $values === array_filter($values, 'is_scalar');
    }

    private function isKnown(string $type): bool
    {
        return in_array($type, [Combine::class, ProductCondition::class], true)
            || in_array($type, $this->offered ??= $this->offeredByTheAdminPanel(), true);
    }

    /**
     * Extensions add their conditions to the panel's menu, and their own groups have menus too.
     *
     * @return string[]
     */
    private function offeredByTheAdminPanel(): array
    {
        $types = [Combine::class];
        for ($next = 0; $next < count($types); $next++) {
            $condition = $this->modules->get(ConditionFactory::class)->create($types[$next]);
            $menu = $condition->getNewChildSelectOptions() ?? [];
            array_walk_recursive($menu, function (mixed $entry, int|string $key) use (&$types): void {
                $type = $key === 'value' && is_string($entry) ? explode('|', $entry)[0] : '';
                if ($type && !in_array($type, $types, true) && class_exists($type)) {
                    $types[] = $type;
                }
            });
        }
        return $types;
    }
}
