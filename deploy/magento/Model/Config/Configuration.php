<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Framework\AuthorizationInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;
use Storehand\Companion\Api\ConfigurationInterface;
use Storehand\Companion\Api\Data\Config\Setting;
use Storehand\Companion\Api\Data\Config\SettingList;

/**
 * A path is only ever looked up among the declared fields, so no other spelling of one reaches the database.
 */
class Configuration implements ConfigurationInterface
{
    private const LARGEST_PAGE = 100;

    public function __construct(
        private readonly AuthorizationInterface $authorization,
        private readonly Fields $fields,
        private readonly Scopes $scopes,
        private readonly Settings $settings,
        private readonly AllowList $allowList,
        private readonly FormRules $rules,
        private readonly Writer $writer,
        private readonly StaleCaches $caches,
    ) {
    }

    public function search(
        string $path = '',
        string $words = '',
        string $scope = Scope::DEFAULT,
        int $scopeId = 0,
        int $offset = 0,
        int $limit = 20,
    ): SettingList {
        if ($offset < 0 || $limit < 1 || $limit > self::LARGEST_PAGE) {
            throw new InputException(__('Give an offset from 0, and a limit from 1 to %1.', self::LARGEST_PAGE));
        }
        $at = $this->scopes->get($scope, $scopeId);
        $found = self::matching($this->fieldsUnder($path), $words);
        $items = array_map(
            fn (Field $each) => $this->describe($each, $at, inFull: count($found) === 1),
            array_slice($found, $offset, $limit),
        );
        return new SettingList($items, count($found), $at->type, $at->id, $this->caches->names());
    }

    public function check(string $path, string $scope, int $scopeId, ?string $value = null): bool
    {
        $this->writable($path, $this->scopes->get($scope, $scopeId), $value);
        return true;
    }

    public function save(string $path, string $scope, int $scopeId, ?string $value = null): bool
    {
        $at = $this->scopes->get($scope, $scopeId);
        $this->writer->save($this->writable($path, $at, $value), $at, $value);
        $this->caches->mark();
        return true;
    }

    private function writable(string $path, Scope $scope, ?string $value): Field
    {
        $field = $this->fieldsUnder($path)[$path]
            ?? throw new NoSuchEntityException(__('No setting has the path %1.', $path));
        $setting = $this->describe($field, $scope, inFull: true);
        if ($setting->getWhyReadOnly()) {
            throw new InputException(__('%1 cannot be changed: %2.', $path, $setting->getWhyReadOnly()));
        }
        if ($value !== null) {
            $this->rules->check($field, $setting->getOptions(), $value);
        }
        return $field;
    }

    private function describe(Field $field, Scope $scope, bool $inFull): Setting
    {
        $whyClosed = $this->allowList->whyClosed($field->path);
        return $this->settings->describe($field, $scope, $this->fields->options($field), $whyClosed, $inFull);
    }

    /** @return array<string, Field> */
    private function fieldsUnder(string $path): array
    {
        if (Secrets::isDenied($path)) {
            throw new InputException(__('%1 can be neither read nor changed: %2.', $path, Secrets::DENIED));
        }
        $all = $this->fields->all();
        $found = isset($all[$path]) ? [$path => $all[$path]] : array_filter(
            $all,
            fn (Field $each) => $each->scopes && ($path === '' || stripos("$each->path/", "$path/") === 0),
        );
        $resources = array_unique(array_column($found, 'resource'));
        $held = array_filter($resources, fn (string $each) => $this->authorization->isAllowed($each));
        if ($path !== '' && $resources && !$held) {
            // Not a 401, which Storehand would lay at the integration's door: it may be the admin who lacks it.
            throw new InputException(__(
                'This section needs the permission %1, of the integration and of any admin for whom it acts.',
                implode(', ', $resources),
            ));
        }
        return array_filter($found, fn (Field $each) => in_array($each->resource, $held, true));
    }

    /**
     * @param Field[] $fields
     * @return Field[] Those with most of the words in their own label come first.
     */
    private static function matching(array $fields, string $words): array
    {
        $wanted = preg_split('/[\s>]+/', $words, -1, PREG_SPLIT_NO_EMPTY);
        $hits = fn (string $text) => count(array_filter($wanted, fn ($word) => mb_stripos($text, $word) !== false));
        $found = array_filter(
            $fields,
            fn (Field $each) => $hits("$each->path $each->location $each->label") === count($wanted),
        );
        usort($found, fn (Field $a, Field $b) => $hits($b->label) <=> $hits($a->label));
        return $found;
    }
}
