<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Store\Model\StoreManagerInterface;

class Scopes
{
    /** @var array<string, Scope> */
    private array $all = [];

    public function __construct(private readonly StoreManagerInterface $stores)
    {
    }

    public function get(string $type = Scope::DEFAULT, int $id = 0): Scope
    {
        return $this->all()["$type $id"] ?? throw new NoSuchEntityException(__('There is no scope %1 %2.', $type, $id));
    }

    /** @return Scope[] */
    public function below(Scope $scope): array
    {
        return array_values(array_filter($this->all(), fn (Scope $each) => $each->isBelow($scope)));
    }

    /** @return array<string, Scope> */
    private function all(): array
    {
        if (!$this->all) {
            $default = $this->add(Scope::DEFAULT, 0, null, null);
            foreach ($this->stores->getWebsites() as $website) {
                $this->add(Scope::WEBSITES, (int) $website->getId(), $website->getCode(), $default);
            }
            foreach ($this->stores->getStores() as $view) {
                $website = $this->all["websites {$view->getWebsiteId()}"] ?? $default;
                $this->add(Scope::STORES, (int) $view->getId(), $view->getCode(), $website);
            }
        }
        return $this->all;
    }

    private function add(string $type, int $id, ?string $code, ?Scope $parent): Scope
    {
        return $this->all["$type $id"] = new Scope($type, $id, $code, $parent);
    }
}
