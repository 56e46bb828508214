<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Config\Model\Config\Structure;
use Psr\Log\LoggerInterface;
use Storehand\Companion\Api\Data\Config\Option;

/**
 * The fields that system.xml files declare.
 */
class Fields
{
    private const VALUELESS = ['button', 'label', 'link', 'note'];
    private const SHOWN_IN = [
        Scope::DEFAULT => 'showInDefault',
        Scope::WEBSITES => 'showInWebsite',
        Scope::STORES => 'showInStore',
    ];

    /** @var array<string, Field[]>|null */
    private ?array $byPath = null;

    public function __construct(
        private readonly AdminArea $adminArea,
        private readonly LoggerInterface $logger,
    ) {
    }

    /** @return array<string, Field> One for each path, in the order of the forms. */
    public function all(): array
    {
        return array_map(
            fn (array $fields) => current(array_filter($fields, fn (Field $each) => $each->scopes)) ?: $fields[0],
            $this->byPath(),
        );
    }

    /** @return Field[] Several forms may store their value at one path. */
    public function at(string $path): array
    {
        return $this->byPath()[$path] ?? [];
    }

    /** @return Option[]|null */
    public function options(Field $field): ?array
    {
        if (!$field->hasOptions()) {
            return null;
        }
        try {
            return self::flattened($this->adminArea->structure()->getElement($field->formPath)->getOptions());
        } catch (\Throwable $error) {
            // A source model may count on an admin's session. One such must not hide a whole section.
            $this->logger->warning("Storehand cannot list the options of $field->path: {$error->getMessage()}");
            return null;
        }
    }

    public static function plain(mixed $html): string
    {
        $text = is_scalar($html) || $html instanceof \Stringable ? (string) $html : '';
        return trim((string) preg_replace('/[\s\x{a0}]+/u', ' ', html_entity_decode(strip_tags($text))));
    }

    /** @return array<string, Field[]> */
    private function byPath(): array
    {
        if ($this->byPath === null) {
            $this->byPath = [];
            $sections = $this->adminArea->sections();
            foreach ($sections as $id => $section) {
                // PayPal keeps a hidden copy of the payment section for each country, and shows one in its place.
                $isCopy = str_starts_with($id, 'payment_') && ($section['extends'] ?? '') === 'payment';
                $shown = $isCopy ? $sections['payment'] : $section;
                if (isset($shown['resource'])) {
                    $this->add($section, $shown['resource'], $isCopy, self::scopesOf($shown), [$shown['label'] ?? '']);
                }
            }
        }
        return $this->byPath;
    }

    /**
     * @param array<string, mixed> $parent
     * @param string[] $scopes
     * @param string[] $labels
     */
    private function add(array $parent, string $resource, bool $isCopy, array $scopes, array $labels): void
    {
        foreach ($parent['children'] ?? [] as $child) {
            $shared = array_values(array_intersect($scopes, self::scopesOf($child)));
            if (($child[Structure::TYPE_KEY] ?? '') !== 'field') {
                $this->add($child, $resource, $isCopy, $shared, [...$labels, $child['label'] ?? '']);
                continue;
            }
            if (in_array($child['type'] ?? '', self::VALUELESS, true) || ($isCopy && !isset($child['config_path']))) {
                continue;
            }
            $formPath = "{$child['path']}/{$child['id']}";
            $path = $child['config_path'] ?? $formPath;
            $label = self::plain($child['label'] ?? '') ?: $child['id'];
            $location = implode(' > ', array_filter(array_map(self::plain(...), $labels)));
            $this->byPath[$path][] = new Field($path, $formPath, $label, $location, $resource, $shared, $child);
        }
    }

    /**
     * @param array<string, mixed> $element
     * @return string[]
     */
    private static function scopesOf(array $element): array
    {
        return array_keys(array_filter(self::SHOWN_IN, fn (string $flag) => !empty($element[$flag])));
    }

    /**
     * @param iterable<mixed> $options Pairs, groups of pairs, or labels by value.
     * @return Option[]
     */
    private static function flattened(iterable $options): array
    {
        $flat = [];
        foreach ($options as $key => $option) {
            $option = is_array($option) ? $option : ['value' => $key, 'label' => $option];
            $value = $option['value'] ?? '';
            if (is_array($value)) {
                array_push($flat, ...self::flattened($value));
            } else {
                $flat[] = new Option((string) $value, self::plain($option['label'] ?? ''));
            }
        }
        return $flat;
    }
}
